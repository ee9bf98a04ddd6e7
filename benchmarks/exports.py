"""Reading a large CSV beside pandas, cleaning it, and the Hampel filter beside the `hampel` package.

python benchmarks/exports.py [--rows 1580000] [--only csv|hampel]

Each reader runs in its own process, for its peak memory. Times are without imports. The readers take five turns,
since the cost of fresh memory varies from run to run.
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv

from sensors.cleaning import clean
from sensors.hampel import hampel
from sensors.record import read_record
from sensors.tags import Sensor, TagList
from sensors.units import parse_unit

KINDS = [("pressure", "kPa(g)", 900), ("temperature", "degC", 300), ("mass_flow", "t/h", 4000)]
COLUMNS = {"MW": ("power", "MW", 1000), "BARO": ("pressure", "hPa", 0)} | {f"T{i}": KINDS[i % 3] for i in range(68)}
SENSORS = {tag: Sensor(measures=measure, unit=unit) for tag, (measure, unit, _) in COLUMNS.items()}
TAGS = TagList(SENSORS, "UTC", "BARO")
STYLES = {"plain": {}, "European, with states": {"sep": ";", "decimal": ",", "na_values": ["Bad Input"]}}


def load(minutes):
    """Nights at part load, and two days' outage in every hundred."""
    return np.where(minutes % 1440 < 1100, 1, 0.65) * (minutes // 1440 % 100 < 98)


def write(path, rows, european):
    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        for start in range(0, rows, 100_000):
            minutes = np.arange(start, min(start + 100_000, rows))
            times = pa.array(np.datetime64("2021-01-01", "s") + minutes * 60)
            table = {"time": pa.compute.strftime(times, "%d.%m.%Y %H:%M") if european else times}
            for tag, (_, _, full) in COLUMNS.items():
                x = (full * load(minutes) if full else 980) + rng.normal(size=len(minutes))
                table[tag] = pa.array(np.round(x + 60 * (rng.random(len(x)) < 3e-4), 5))
                if european:
                    text = pa.compute.replace_substring(table[tag].cast(pa.string()), ".", ",")
                    table[tag] = pa.compute.if_else(rng.random(len(x)) < 1e-3, "Bad Input", text)
            options = pa.csv.WriteOptions(
                include_header=not start, delimiter=";" if european else ",", quoting_style="none"
            )
            pa.csv.write_csv(pa.table(table), file, options)


def timed(function, *arguments, **options):
    start, wall = time.process_time(), time.perf_counter()
    result = function(*arguments, **options)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return result, seconds, f"{time.perf_counter() - wall:.1f} s ({seconds:.1f} s CPU), peak {peak:.2f} GB"


def with_twin(path, style):
    parse_unit("MW", "power")  # loads pint, as reading the plant file has by then
    record, _, reading = timed(read_record, path, TAGS)
    cleaned, _, cleaning = timed(clean, record, TAGS)
    return f"read_record {reading}; then clean {cleaning}, dropping {cleaned.dropped}"


def with_pandas(path, style):
    dates = {"parse_dates": ["time"], "date_format": "%d.%m.%Y %H:%M" if STYLES[style] else "ISO8601"}
    return f"pandas.read_csv {timed(pd.read_csv, path, **dates, **STYLES[style])[2]}"


def csv_files(rows):
    for style in STYLES:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "export.csv")
            write(path, rows, european=bool(STYLES[style]))
            print(f"{style}: {rows:,} rows of {len(COLUMNS)} tags, {path.stat().st_size / 1e9:.2f} GB", flush=True)
            for reader in (with_twin, with_pandas) * 5:
                with ProcessPoolExecutor(1, get_context("spawn")) as process:
                    print(" ", process.submit(reader, path, style).result(), flush=True)


def hampel_filter(rows, window=5001, piece=25_000):
    from hampel import hampel as peer

    rng, minutes, half = np.random.default_rng(0), np.arange(rows), window // 2
    noise = rng.normal(size=rows) + 60 * (rng.random(rows) < 3e-4)
    for name, x in {
        "base load": noise,
        "load following": noise + 1000 * load(minutes),
        "heavy tails": rng.standard_cauchy(rows),
    }.items():
        x = x.astype(np.float32).astype(float)  # the peer works in single precision
        ours, seconds, _ = timed(hampel, x, window, 5.0)
        theirs, peer_seconds, _ = timed(peer, x[:piece], window, 5.0)
        each, peer_each = seconds / rows * 1e6, peer_seconds / (piece - 2 * half) * 1e6  # it skips both ends
        differ = (ours[half : piece - half] != theirs.filtered_data[half:-half]).sum()
        print(f"Hampel, {name}: {each:.2f} against {peer_each:.0f} us, {peer_each / each:.0f} times; {differ} differ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_580_000)
    parser.add_argument("--only", choices=["csv", "hampel"])
    arguments = parser.parse_args()
    if arguments.only != "hampel":
        csv_files(arguments.rows)
    if arguments.only != "csv":
        hampel_filter(arguments.rows)
