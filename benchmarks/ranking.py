"""The baseline to beat: a plain Shapley ranking, on the station's cases and on the records of calibration.py.

    python benchmarks/ranking.py STATION_FOLDER --results ranking.jsonl --jobs 2

As in the steam paper, a network learns each condenser's pressure from the sensors elsewhere, and they are ranked by the
mean size of their Shapley values. It learns from the time under test. The top-ranked extraction is accused of leaking
into that condenser. That rule always accuses one, so stricter rules are scored too.
"""

import argparse
import json
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from journal import Journal, add_options
from planted import simulate_case, twin_of

from diagnostics.compare.baseline import fold_rows
from diagnostics.connect.attribution import signals_of
from diagnostics.learning.networks import Task, fit_perceptrons
from diagnostics.learning.shapley import attribute
from diagnostics.places import Places
from sensors.cleaning import clean

MOST_ROWS, EXPLAINED_ROWS, BACKGROUND_ROWS = 4000, 100, 8
RULES = {"at any rank": np.inf, "if in the top five": 5, "if first of all": 1}


def is_extraction(plant, node):
    before = [plant.nodes[other].type for other in plant.graph.predecessors(node)]
    return plant.nodes[node].type == "junction" and "turbine" in before


def suspects_in(twin, data, healthy_until):
    """For each condenser: its top-ranked extraction, and that one's rank among all places and quantities."""
    plant, places, cleaned = twin.plant, Places(twin.plant), clean(twin.read(data), twin.plant.tags)
    table = cleaned.values[cleaned.steady][healthy_until:]
    table = table.iloc[:: len(table) // MOST_ROWS + 1]
    every = np.ones(len(table), dtype=bool)
    signals = signals_of(places, table - table.mean(), every)
    leads = [tags[0] for tags in signals.tags]
    inside = [(i, tag) for i, tag in enumerate(leads) if not places.is_boundary(tag)]
    pressures = {i: places.home(tag) for i, tag in inside if plant.sensors[tag].measures == "pressure"}
    condensers = {node: i for i, node in pressures.items() if plant.nodes[node].type == "condenser"}
    extractions = {i: node for i, node in pressures.items() if is_extraction(plant, node)}
    # A condenser's own temperatures and level only repeat its pressure.
    reads = np.array([[places.is_boundary(t) or node not in places.nodes(t) for t in leads] for node in condensers])
    values, targets = signals.values, signals.values[:, list(condensers.values())]
    networks = fit_perceptrons(Task(values, targets, np.arange(len(reads)), reads, fold_rows(every)), seed=0)

    def model(rows):
        return networks.settled(rows).mean(axis=0)

    rows, background = np.split(np.random.default_rng(0).permutation(values), [EXPLAINED_ROWS])
    shapley = attribute(model, rows, background[:BACKGROUND_ROWS], pairs=BACKGROUND_ROWS)
    fits = 1 - (model(values) - targets).var(axis=0) / targets.var(axis=0)
    suspects = []
    for node, sizes, fit in zip(condensers, np.abs(shapley.values).mean(axis=1).T, fits, strict=True):
        rank, top = next((rank, i) for rank, i in enumerate(np.argsort(-sizes), 1) if i in extractions)
        suspects.append({"from": extractions[top], "to": node, "rank": rank, "fit": fit})
    return suspects, list(extractions.values())


def rank_case(case, station):
    """A case is the name of one of the station's, or the number of a simulated record."""
    if isinstance(case, str):
        answer = json.loads((station / "cases/answers.json").read_text())[case]
        source, twin, data = "station", twin_of(station / "plant.yaml"), station / f"cases/{case}.parquet"
    else:
        simulated = simulate_case(case)
        answer, data = simulated.to_dict(), simulated.simulation.export
        source, twin = simulated.plant, twin_of(simulated.plant)
    start, plant = time.process_time(), twin.plant
    suspects, extractions = suspects_in(twin, data, answer["healthy_until"])

    def reached(node):
        """An expander vents into a condenser, so the ranking has the credit for naming that."""
        vents = [other for other in plant.graph.successors(node) if plant.nodes[other].type == "condenser"]
        return vents[0] if plant.nodes[node].type == "expander" and vents else node

    leaks = [{"from": f["from"], "to": reached(f["to"])} for f in answer["faults"] if f["kind"] == "leak"]
    for leak in leaks:
        leak["nameable"] = leak["from"] in extractions and plant.nodes[leak["to"]].type == "condenser"
    found = {"suspects": suspects, "seconds": time.process_time() - start}
    return {"case": case, "source": source, "healthy": not answer["faults"], "leaks": leaks} | found


def ends(edges):
    return [f"{edge['from']} to {edge['to']}" for edge in edges]


def judge(case):
    """Yield (measure, value) for one case."""
    for rule, worst in RULES.items():
        accused = ends(suspect for suspect in case["suspects"] if suspect["rank"] <= worst)
        for leak, edge in zip(case["leaks"], ends(case["leaks"]), strict=True):
            yield f"{rule}: leaks named", edge in accused
            if leak["nameable"]:
                yield f"{rule}: leaks named, of those from an extraction to a condenser", edge in accused
        yield from ((f"{rule}: accusations that are false", edge not in ends(case["leaks"])) for edge in accused)
        if not case["leaks"]:
            yield f"{rule}: leak-free records with an accusation", bool(accused)
        if case["healthy"]:
            yield f"{rule}: healthy records called healthy", not accused


def summarise(cases):
    rows = [(case["source"], *judged) for case in cases for judged in judge(case)]
    values = pd.DataFrame(rows, columns=["source", "measure", "value"]).groupby(["measure", "source"])["value"]
    print("\n" + values.apply(lambda seen: f"{seen.sum()}/{len(seen)}").unstack(fill_value="-").to_string())
    fit = np.median([suspect["fit"] for case in cases for suspect in case["suspects"]])
    seconds = np.median([case["seconds"] for case in cases])
    print(
        f"{len(cases)} records. Medians: the networks explain {fit:.1%} of the variance, in {seconds:.1f} CPU seconds."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("station", type=Path, nargs="?", help="holds plant.yaml and cases/")
    parser.add_argument("--count", type=int, default=230, help="how many simulated records")
    parser.add_argument("--first", type=int, default=0, help="the first one's number")
    add_options(parser)
    options = parser.parse_args()
    names = json.loads((options.station / "cases/answers.json").read_text()) if options.station else []
    cases, journal = [*names, *range(options.first, options.first + options.count)], Journal(options.results, "ranking")
    due = [] if options.summary else journal.missing(cases)
    for case in journal.run(partial(rank_case, station=options.station), due, options.jobs):
        print(f"{case['case']} true {ends(case['leaks'])} accused {ends(case['suspects'])}", flush=True)
    if done := [journal.results[case] for case in cases if case in journal.results]:
        summarise(done)


if __name__ == "__main__":
    main()
