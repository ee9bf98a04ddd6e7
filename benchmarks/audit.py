"""The sensor audit: false alarms on sound records, and how many wrong labels it finds.

    python benchmarks/audit.py STATION_FOLDER

Each tag of one record is mislabelled in turn, in each way below, and audited with and without the design values.
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd

from diagnostics.audit.record import audit_record
from plants.model import PlantModel
from plants.plant import Plant
from sensors.cleaning import clean
from sensors.record import read_record
from twin import Twin

WRONG_LABELS = {
    "wrong prefix": {"MPa(g)": "kPa(g)", "kPa(g)": "MPa(g)", "MW": "kW"},
    "gauge as absolute": {"MPa(g)": "MPa", "kPa(g)": "kPa"},
    "other unit": {"degC": "degF", "t/h": "kg/s"},
}


def outcome(plant: Plant, export: pd.DataFrame, model: PlantModel | None, tag: str, unit: str) -> str:
    sensors = plant.sensors | {tag: plant.sensors[tag].model_copy(update={"unit": unit})}
    plant = replace(plant, tags=replace(plant.tags, sensors=sensors))
    record = read_record(export, plant.tags)
    doubts = audit_record(plant, record, clean(record, plant.tags), model)
    if any(doubt.gross and doubt.tags != [tag] for doubt in doubts):
        return "another tag condemned"
    if any(doubt.gross for doubt in doubts):
        return "named"
    return "doubted" if any(tag in doubt.tags for doubt in doubts) else "missed"


def main(folder: Path) -> None:
    twin, cases = Twin(folder / "plant.yaml"), sorted((folder / "cases").glob("*.parquet"))
    plant, models = twin.plant, {"drawing": None, "design": twin.model}
    alarms = 0
    for case in cases:
        record = twin.read(case)
        cleaned = clean(record, plant.tags)
        alarms += sum(len(audit_record(plant, record, cleaned, model)) for model in models.values())
    print(f"Doubts on {len(cases)} records as they are, with and without design values: {alarms}")

    export = pd.read_parquet(cases[0]).iloc[:400]
    for slip, labels in WRONG_LABELS.items():
        wrong = {tag: labels[s.unit] for tag, s in plant.sensors.items() if s.unit in labels}
        for name, model in models.items():
            outcomes = {tag: outcome(plant, export, model, tag, unit) for tag, unit in wrong.items()}
            others = {tag: result for tag, result in outcomes.items() if result != "named"}
            print(f"{slip}, {name}: {dict(Counter(outcomes.values()))} of {len(wrong)}. Not named: {others}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
