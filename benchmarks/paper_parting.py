"""How often a parting or a change of slope is reported, and at what load, on records with known faults.

    python benchmarks/paper_parting.py [STATION]

Twelve sites of three simulated WWER-1000 units, one of which has a condenser that is harmed above 800 MW. STATION, a
folder with drawing.yaml and cases/, adds its records that are in one state throughout.
"""

import json
import sys
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import pandas as pd

from diagnostics.paper.bends import Bend
from diagnostics.paper.preparation import Prepared
from twin import Twin
from twin.paper import Paper

Trial = tuple[str, bool, Bend]  # the question, and whether a bend was planted

FAULTS = ["lp3_ext3_drain=5 kg/s from day 0", "condenser3.heat_transfer=-40% above 74% from day 0"]
TRAINS = "123"


def one_unit(paper: Paper, rows: Prepared, harmed: set[str]) -> Iterator[Trial]:
    for first, second in combinations(TRAINS, 2):
        bend = next(b for b in paper.parting(rows, f"C{first}_P").bends if b.quantity.endswith(f"C{second}_P"))
        yield "sisters part", bool({f"condenser{first}", f"condenser{second}"} & harmed), bend
    for n in TRAINS:
        yield "last stage's slope", f"condenser{n}" in harmed, paper.slope(rows, f"LP{n}_EXT1_P", f"C{n}_P").bends[0]


def simulated() -> Iterator[Trial]:
    twin = Twin("wwer1000")
    for site in range(600, 720, 10):
        scenario = {"start": "2024-05-31", "days": 90, "step_minutes": 10, "load": (0.55, 1.0), "site_seed": site}
        faulty, healthy, reference = (
            twin.paper.prepare(twin.simulate(faults=faults, seed=site + n, **scenario).export, above="675 MW")
            for n, faults in enumerate([FAULTS, [], []])
        )
        for rows, harmed in (faulty, {"condenser3"}), (healthy, set()):
            yield from one_unit(twin.paper, rows, harmed)
            for question, tag in ("units part by backpressure", "C3_P"), ("units part by diagram", None):
                yield question, bool(harmed), twin.paper.parting(rows, tag, reference=reference).bends[0]


def station(folder: Path) -> Iterator[Trial]:
    paper = Twin(folder / "drawing.yaml").paper
    for case, answer in json.loads((folder / "cases" / "answers.json").read_text()).items():
        if not any(fault["onset"] for fault in answer["faults"]):
            harmed = {fault["to"] for fault in answer["faults"] if fault.get("harms_condenser")}
            yield from one_unit(paper, paper.prepare(folder / "cases" / f"{case}.parquet"), harmed)


def main() -> None:
    sources = {"wwer1000": simulated(), "station": station(Path(sys.argv[1])) if sys.argv[1:] else []}
    rows = [(name, *trial, bend.load) for name, trials in sources.items() for *trial, bend in trials]
    table = pd.DataFrame(rows, columns=["plant", "question", "planted", "load"]).astype({"load": float})
    loads = table.groupby(["plant", "question", "planted"])["load"]
    print(loads.agg(trials="size", reported="count", lowest="min", highest="max").round().to_string())


if __name__ == "__main__":
    main()
