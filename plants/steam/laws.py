"""The off-design laws, as pure functions of arrays in SI. `load` is the live steam flow over its rated value.

Their derivatives come from a complex step, so none may call `abs`, which drops the imaginary part.
"""

import numpy as np

from plants.steam import properties
from plants.steam.properties import Values


def product(one: Values, other: Values) -> Values:
    return one * other


def heat_flow(flow: Values, enthalpy: Values, other: Values) -> Values:
    """The power that a stream gives up between two enthalpies."""
    return flow * (enthalpy - other)


def shaft_power(flow: Values, enthalpy: Values, other: Values, efficiency: Values) -> Values:
    return efficiency * flow * (enthalpy - other)


def admixture(flow: Values, enthalpy: Values, mixed: Values, main_flow: Values) -> Values:
    """How far a side stream moves a mixture's enthalpy from that of its main stream."""
    return flow * (enthalpy - mixed) / (main_flow + 1e-9)


def volume_flow(flow: Values, pressure: Values, enthalpy: Values) -> Values:
    return flow * properties.volume(pressure, enthalpy)


def cone(flow: Values, inlet: Values, outlet: Values, enthalpy: Values, area: Values) -> Values:
    """Stodola's law, m = A sqrt((p1^2 - p2^2) / (p1 v1)), as a residual. For a small drop it is a fixed resistance."""
    return 1 - (outlet / inlet) ** 2 - _signed_square(flow) * properties.volume(inlet, enthalpy) / (inlet * area**2)


def valve(
    flow: Values,
    inlet: Values,
    outlet: Values,
    enthalpy: Values,
    area: Values,
    position: Values,
    rated_position: Values,
    slope: Values,
    curve: Values,
) -> Values:
    """A resistance whose area follows the valve's position: in proportion, with `slope` 1 and `curve` 0."""
    travel = np.log(np.maximum(position, 0.01) / rated_position)
    return cone(flow, inlet, outlet, enthalpy, area * np.exp(slope * travel + curve * _signed_square(travel)))


def friction(flow: Values, coefficient: Values) -> Values:
    """The pressure that water loses."""
    return coefficient * _signed_square(flow)


def wetness(pressure: Values, enthalpy: Values) -> Values:
    """The share of water in steam, rounded off at saturation so that its slope has no step."""
    water = 1 - properties.quality(pressure, enthalpy)
    return (water + (water**2 + 0.005**2) ** 0.5) / 2


def expansion(
    inlet: Values,
    enthalpy: Values,
    outlet: Values,
    outlet_enthalpy: Values,
    efficiency: Values,
    load: Values,
    load_slope: Values,
    load_curve: Values,
    rated_wetness: Values,
    baumann: Values,
    rated_drop: Values,
    drop_slope: Values,
) -> Values:
    """A stage group's enthalpy drop. Its efficiency moves with load, mean wetness (Baumann) and the ideal drop."""
    ideal = enthalpy - properties.isentropic_enthalpy(outlet, properties.entropy(inlet, enthalpy))
    wetter = (wetness(inlet, enthalpy) + wetness(outlet, outlet_enthalpy)) / 2 - rated_wetness
    off_design = (load - 1) * (load_slope - load_curve * (load - 1)) + drop_slope * (ideal / rated_drop - 1)
    return efficiency * (1 + off_design) * (1 - baumann * wetter) * ideal


def compression(inlet: Values, outlet: Values, work: Values, flow: Values, rated_flow: Values, slope: Values) -> Values:
    """A pump's enthalpy rise. `work` is its water's specific volume over its rated efficiency."""
    return work * (outlet - inlet) * np.exp(slope * (1 - flow / rated_flow))


def pump_curve(flow: Values, rated_flow: Values, droop: Values) -> Values:
    """How far a pump's discharge pressure is above its rated value."""
    return droop * (1 - (flow / rated_flow) ** 2)


def unheated(flow: Values, rated_flow: Values, units: Values, exponent: Values) -> Values:
    """The share of the inlet temperature difference left at the tubes' outlet, exp(-NTU), where UA ~ flow^exponent."""
    return np.exp(-units * np.maximum(flow / rated_flow, 1e-3) ** (exponent - 1))


def condensing(
    shell: Values,
    inlet_temperature: Values,
    outlet: Values,
    outlet_enthalpy: Values,
    flow: Values,
    rated_flow: Values,
    units: Values,
    exponent: Values,
    superheat_gain: Values,
    load: Values,
    load_slope: Values,
    rated_temperature: Values,
    temperature_slope: Values,
) -> Values:
    """The terminal difference of a condensing shell, as a residual in K. Superheat can take it below zero."""
    saturation = properties.saturation_temperature(shell)
    units = units * np.exp(load_slope * (load - 1) + temperature_slope * (inlet_temperature - rated_temperature))
    left = unheated(flow, rated_flow, units, exponent) - superheat_gain
    return saturation - properties.temperature(outlet, outlet_enthalpy) - left * (saturation - inlet_temperature)


def subcooling(shell: Values, inlet_temperature: Values, cooling: Values, load: Values, load_slope: Values) -> Values:
    """The enthalpy that a drain cooler takes. `cooling` is per kelvin from saturation down to the tubes' inlet."""
    span = properties.saturation_temperature(shell) - inlet_temperature
    return cooling * np.exp(load_slope * (load - 1)) * span


def cooling(
    shell: Values,
    enthalpy: Values,
    outlet_enthalpy: Values,
    inlet_temperature: Values,
    flow: Values,
    rated_flow: Values,
    units: Values,
    exponent: Values,
) -> Values:
    """The approach of a shell that does not condense, as a residual in K."""
    before, after = (properties.temperature(shell, h) - inlet_temperature for h in (enthalpy, outlet_enthalpy))
    return after - unheated(flow, rated_flow, units, exponent) * before


def steam_enthalpy(pressure: Values, temperature: Values) -> Values:
    return properties.enthalpy(pressure, temperature, steam=True)


def water_enthalpy(pressure: Values, temperature: Values) -> Values:
    return properties.enthalpy(pressure, temperature, steam=False)


def metered(
    reading: Values,
    gain: Values,
    load: Values,
    load_slope: Values,
    pressure: Values,
    rated_pressure: Values,
    pressure_slope: Values,
    enthalpy: Values,
    rated_enthalpy: Values,
    enthalpy_slope: Values,
) -> Values:
    """The true live steam flow. Plants often work it out from a stage pressure, with no regard to the steam's state."""
    by_state = pressure_slope * (pressure / rated_pressure - 1) + enthalpy_slope * (enthalpy / rated_enthalpy - 1)
    return reading * gain * np.exp(load_slope * (load - 1) + by_state)


def leak(size: Values, pressure: Values, rated_pressure: Values) -> Values:
    """The flow through a choked hole."""
    return size * pressure / rated_pressure


def above(size: Values, load: Values, threshold: Values) -> Values:
    """A fault that starts at a threshold of load, and has its full size at rated load."""
    return size * np.maximum(load - threshold, 0) / (1 - threshold)


def _signed_square(x: Values) -> Values:
    return x * x * np.sign(x.real)
