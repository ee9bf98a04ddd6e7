"""Doubts about a plant file and its sensors, ahead of any diagnosis."""
