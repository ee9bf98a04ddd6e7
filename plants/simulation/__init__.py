"""Simulated records: a scenario, the plant's operation, its physics, its instruments, and what the historian keeps."""

from plants.simulation.historian import Simulation, Truth, simulate
from plants.simulation.scenario import Planted, Scenario

__all__ = ["Planted", "Scenario", "Simulation", "Truth", "simulate"]
