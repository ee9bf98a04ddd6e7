"""`twin diagnose` on simulated gas-turbine records, with changing weather and load and one 3 % fault each.

python benchmarks/gas_records.py [--plant turboshaft] [--rounds 4] [--healthy 40] [--seed 0] [--noise 1] [--skip F]

A round plants every fault of the model once: each degradation in its harmful direction, and each sensor's gain. A
two-sided fault changes its sign from round to round. The engine as built, and each sensor's bias and wander, differ
from record to record and are unknown to the diagnosis.
"""

import argparse
import time

import pandas as pd

from plants.simulation import Planted
from twin import Twin

SIZE = 0.03
SCENARIO = {"days": 180, "step_minutes": 60, "start": "2024-01-01"}
HEALTHY_UNTIL, FIRST_ONSET = "2024-04-30", 125  # days 120 and 125


def diagnosed(twin, scenario, seed, planted=()):
    record = twin.simulate(faults=planted, seed=seed, **scenario).export
    return twin.diagnose(record, healthy_until=HEALTHY_UNTIL, db=None)


def faulty(twin, scenario, fault, size, seed):
    """Named: the strongest finding is the planted component or sensor. Listed: it or one of its alternatives is."""
    diagnosis = diagnosed(twin, scenario, seed, [Planted(fault, size, onset=FIRST_ONSET + seed % 20)])
    first, truth = diagnosis.findings[:1], (fault.kind, fault.at)
    causes = [(cause.kind, cause.at) for finding in first for cause in (finding, *finding.alternatives)]
    row = {"named": causes[:1] == [truth], "listed": truth in causes, "extra": len(diagnosis.findings) > 1}
    if not row["named"] or row["extra"]:
        said = "; ".join(f"{f.title} ({f.probability:.0%})" for f in diagnosis.findings) or diagnosis.verdict
        print(f"  seed {seed}, {fault.name} {size:+.0%}: {said}", flush=True)
    return {"fault": fault.name, **row}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plant", default="turboshaft")
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--healthy", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--noise", type=float, default=1, help="noise and wander, as a multiple of the typical")
    parser.add_argument("--skip", nargs="+", default=[], help="faults to leave out, by name")
    arguments = parser.parse_args()
    scenario = SCENARIO | {"noise": arguments.noise, "wander": arguments.noise}
    twin, start = Twin(arguments.plant), time.process_time()
    cases = [
        (fault, SIZE * (1 if fault.typical > 0 else -1) * (-1 if fault.two_sided and turn % 2 else 1))
        for turn in range(arguments.rounds)
        for fault in twin.model.faults
        if fault.name not in arguments.skip
    ]
    table = pd.DataFrame([faulty(twin, scenario, *case, seed) for seed, case in enumerate(cases, arguments.seed)])
    print(table.groupby("fault", sort=False).sum().T.to_string())
    print(f"Of {len(table)} faults: named {table.named.mean():.1%} (target 90 %),", end=" ")
    print(
        f"listed {table.listed.mean():.1%} (target 98 %), with a further finding {table.extra.mean():.1%}", flush=True
    )
    first = arguments.seed + len(cases)
    verdicts = pd.Series(
        {seed: diagnosed(twin, scenario, seed).verdict for seed in range(first, first + arguments.healthy)}
    )
    print(f"Of {len(verdicts)} healthy records: nothing found in {(verdicts == 'nothing_found').mean():.1%}", end=" ")
    print(f"(target 95 %). Others, by seed: {verdicts[verdicts != 'nothing_found'].to_dict()}")
    print(f"{time.process_time() - start:.0f} CPU seconds")
