"""`simulate` on wwer1000: CPU time, peak memory, and the error of interpolating instead of solving every row.

    python benchmarks/simulation.py

The error is measured against an exact record of the same scenario with perfect sensors, in units of each tag's noise.
"""

import resource
import time

import numpy as np

from plants.usual import noise_of
from twin import Twin

FAULTS = ["lp3_ext3_drain=4 kg/s over 5 days", "condenser3.heat_transfer=-25% above 75%"]
PERFECT = {"noise": 0, "bias": 0, "spikes": 0, "gaps": 0, "outage_days": 0}


def main() -> None:
    twin = Twin("wwer1000")
    twin.simulate(days=1)  # builds the model

    quick, exact = (twin.read(twin.simulate(faults=FAULTS, exact=e, **PERFECT).export).values for e in (False, True))
    noise = [noise_of(str(twin.plant.sensors[tag].measures), exact[tag].max()) for tag in exact]
    error = (quick - exact).abs() / noise
    worst_tag = np.sqrt((error**2).mean()).max()
    print(f"Error over 150 days: RMS {worst_tag:.2f} in the worst tag, {error.max().max():.2f} in the worst reading")

    for title, scenario in {
        "150 days at 15 minutes": {},
        "The same, solving every row": {"exact": True},
        "3 years at 1 minute": {"days": 1096, "step_minutes": 1},
    }.items():
        start = time.process_time()
        simulation = twin.simulate(faults=FAULTS, **scenario)
        seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        size = "{:,} rows of {} tags".format(*simulation.export.shape)
        print(f"{title}: {size}, {seconds:.1f} s, {peak:.2f} GB, reported error {simulation.interpolation_error:.2f}")


if __name__ == "__main__":
    main()
