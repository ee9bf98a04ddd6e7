"""The physical model that suits a plant."""

from plants.model import PlantModel
from plants.plant import Plant
from plants.site import Site, separate_units
from plants.taps import is_gas_turbine


def build_model(plant: Plant) -> PlantModel:
    """A gas turbine's model if the plant has a compressor, or else a steam cycle's. It needs design values."""
    if is_gas_turbine(plant):
        from plants.gas.model import GasTurbine

        return GasTurbine(plant)
    from plants.steam.model import SteamCycle

    units = [SteamCycle(unit) for unit in separate_units(plant)]
    return units[0] if len(units) == 1 else Site(plant, units)
