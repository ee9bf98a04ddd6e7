"""What a solved point asks of a plant that no real one could do. The equations know no end stops or check valves."""

from collections.abc import Iterator, Mapping

from plants.steam.design import Design
from plants.steam.diagram import NEAR_SATURATION
from plants.steam.flowsheet import flow, pressure

FROZEN = 271.0  # K, even if it is sea water
PRESSURE_RISE = 0.001  # of the inlet's
BACKFLOW, MISMATCH = 0.001, 0.03  # of the rated live steam flow


def of_temperatures(temperatures: Mapping[str, tuple[float, float]]) -> Iterator[str]:
    """From each boundary temperature as set, and as solved."""
    for tag, (wanted, solved) in temperatures.items():
        if wanted < FROZEN:
            yield f"Water would be ice at {tag}."
        elif abs(wanted - solved) > NEAR_SATURATION:
            yield f"{tag} is on the wrong side of saturation, so {solved - 273.15:.1f} degC is used."


def of_flows(design: Design, values: Mapping[str, float]) -> Iterator[str]:
    """`values` holds every unknown at the point."""
    label, live_steam = design.plant.label, design.rated_flow(design.supplies[0])
    for valve in design.of_kind("valve"):
        entrance = design.entrance(valve)
        rise = values[pressure(valve)] / values[pressure(entrance)] - 1
        if rise > PRESSURE_RISE and design.pressures[valve] <= design.pressures[entrance]:
            yield f"{label(valve)} would have to raise the pressure by {rise:.1%}, so it cannot pass this flow."
    for line, (start, end) in design.ends.items():
        is_duct = design.kind(start) == design.kind(end) == "condenser" and design.states[line].steam  # runs either way
        if values[flow(line)] < -BACKFLOW * live_steam and not is_duct:
            yield f"{line} would have to carry {-values[flow(line)]:.3g} kg/s against its direction."
    if design.undrawn_boiler:
        source, feedwater = design.undrawn_boiler
        steam, water = (sum(values[flow(line)] for line in lines) for lines in (design.outlets[source], feedwater))
        share = sum(design.states[line].flow for line in feedwater) / design.rated_flow(source)
        if abs(water - share * steam) > MISMATCH * live_steam:
            yield (
                f"{label(source)} supplies {steam:.4g} kg/s of steam, but gets {water:.4g} kg/s of feedwater. "
                "The drawing is open, so nothing makes up the difference."
            )
