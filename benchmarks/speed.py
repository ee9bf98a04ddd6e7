"""Time every feature, through the CLI and through Python, on small and large inputs, with peak memory.

    python benchmarks/speed.py [ROW ...] [--results speed.jsonl] [--inputs FOLDER] [--shared FOLDER]

Every measurement has a process to itself, one at a time, so run it on a quiet machine. A CLI figure is the whole
command's. A Python figure is the call's alone, once the libraries are imported and the plant file is read. Peak memory
is that of the largest process. This file imports nothing heavy, because a child's peak starts at its parent's.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from journal import Journal

HERE = Path(__file__).resolve().parent
TWIN = [sys.executable, "-c", "from twin.cli import main; main()"]
INPUTS = {  # days, minutes between rows, and stations
    "small": (60, 15, 1),
    "tenth": (109.6, 1, 1),
    "large": (1096, 1, 1),
    "one-station": (150, 15, 1),
    "ten-stations": (150, 15, 10),
}
DIAGNOSE = "diagnose {plant} {data} --healthy-until {healthy_until}"
QUESTION = "'which lines influence condenser 2'"
# Each feature's command and Python call. The names in braces are those of an input (speed_inputs.py).
ON_A_RECORD = {
    "read": ("read {plant} {data} --out read.csv", "twin.read({data!r})"),
    "check": ("check {plant} {data}", "twin.check({data!r})"),
    "report": (
        DIAGNOSE + " --report report.html",
        "twin.diagnose({data!r}, healthy_until={healthy_until!r}, report='report.html')",
    ),
    "drawing": (
        DIAGNOSE.replace("{plant}", "{drawing}"),
        "Twin({drawing!r}).diagnose({data!r}, healthy_until={healthy_until!r})",
    ),
    "sisters": ("diagnose {plant} {data}", "twin.diagnose({data!r})"),
    "ask-data": (
        f"ask {{plant}} {QUESTION} --data {{data}} --healthy-until {{healthy_until}}",
        f"twin.ask({QUESTION}, {{data!r}}, healthy_until={{healthy_until!r}})",
    ),
    "simulate": (
        "simulate {plant} --days {days} --step {step} --out simulated.parquet",
        "twin.simulate(days={days}, step_minutes={step})",
    ),
    "paper": ("paper train {plant} {data} --part LP2", "twin.paper.train({data!r}, 'LP2')"),
    "fleet": ("fleet {fleet}", "diagnose_fleet({fleet!r})"),
}
ON_A_PLANT = {
    "balance": ("balance {plant}", "twin.balance()"),
    "matrix": ("matrix {plant}", "twin.matrix()"),
    "ask-physics": (f"ask {{plant}} {QUESTION} --physics", f"twin.ask({QUESTION}, physics=True)"),
}
STUDIES = {
    "small": ("study turboshaft --variation 1 --repeats 5", "Twin('turboshaft').study(variation=1, repeats=5)"),
    "large": ("study turboshaft", "Twin('turboshaft').study()"),
}
START_UPS = {
    "--help": "--help",
    "findings list": "findings list",
    "ask": f"ask {{plant}} {QUESTION}",
    "check of a drawing": "check {drawing}",
}
BENCHMARKS = {
    "networks": "networks_speed.py",
    "shapley": "shapley_speed.py",
    "hampel": "exports.py --only hampel",
    "csv": "exports.py --only csv",
    "plant-file": "plant_file.py",
    "gas-networks": "gas_study_speed.py",
    "store": "store.py",
}
PYTHON_CALL = """
import json, os, time
import diagnostics.pipeline
from twin import Twin
from twin.fleet import diagnose_fleet
twin, wall, cpu = Twin({plant!r}), time.perf_counter(), sum(os.times()[:4])
{call}
print(json.dumps(dict(wall=time.perf_counter() - wall, cpu=sum(os.times()[:4]) - cpu)))
"""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    gigabytes: float
    output: str

    def __str__(self):
        return f"{self.wall:7.2f} s, {self.cpu:7.2f} s CPU, {self.gigabytes:5.2f} GB"

    def as_it_says(self):
        """With the times that the process gave on its last line."""
        output, _, last = self.output.strip().rpartition("\n")
        return Cost(**json.loads(last), gigabytes=self.gigabytes, output=output)


def measure(*command, folder=None):
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=folder or scratch, stdout=subprocess.PIPE, stderr=errors, text=True) as run:
            output = run.stdout.read()
            _, status, usage = os.wait4(run.pid, 0)
        if status:
            errors.seek(0)
            raise ChildProcessError(f"{shlex.join(map(str, command))}\n{output[-1000:]}{errors.read()[-1000:]}")
        return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9, output)


def script(name, *arguments):
    return measure(sys.executable, HERE / name, *map(str, arguments))


def through_cli(command, given):
    return measure(*TWIN, *(word.format(**given) for word in shlex.split(command)))


def through_python(call, given):
    return measure(sys.executable, "-c", PYTHON_CALL.format(call=call.format(**given), **given)).as_it_says()


class Rows:
    """Each row of the benchmark yields its lines."""

    def __init__(self, folder, shared):
        self.folder, self.shared = folder, shared

    def by_name(self):
        rows = {"start-up": self.start_up, "demo": self.demo, "diagnose": self.diagnose, "stations": self.stations}
        rows |= {name: partial(self.benchmark, *command.split()) for name, command in BENCHMARKS.items()}
        if self.shared:
            rows["steam"] = partial(self.benchmark, "steam.py", self.shared.resolve(), "speed")
        for size, plant in (("small", "small"), ("large", "ten-stations")):
            rows |= {f"{name}.{size}": partial(self.both_ways, *ways, size) for name, ways in ON_A_RECORD.items()}
            rows |= {f"{name}.{size}": partial(self.both_ways, *ways, plant) for name, ways in ON_A_PLANT.items()}
            rows[f"study.{size}"] = partial(self.both_ways, *STUDIES[size], "small")
        return rows | {"tests": self.tests}

    def input(self, name):
        path = self.folder / "-".join(map(str, INPUTS[name]))
        if not Path(f"{path}.json").exists():
            script("speed_inputs.py", path, *INPUTS[name])
        return json.loads(Path(f"{path}.json").read_text())

    def both_ways(self, command, call, size):
        yield f"CLI    {through_cli(command, self.input(size))}"
        yield f"Python {through_python(call, self.input(size))}"

    def benchmark(self, name, *arguments):
        yield from script(name, *arguments).output.splitlines()

    def start_up(self):
        for name, command in START_UPS.items():
            costs = sorted((through_cli(command, self.input("small")) for _ in range(5)), key=lambda cost: cost.wall)
            yield f"{costs[2]}: twin {name} (median of 5; target 1 s)"

    def demo(self):
        yield f"{through_cli('demo', {})} (target 45 s)"

    def tests(self):
        cost = measure("make", "--silent", "test", folder=HERE.parent)
        yield f"{cost} (target 300 s): {cost.output.splitlines()[-1]}"

    def diagnosis(self, size):
        """Yields a line that also says what was found, since a quick wrong answer is worth nothing."""
        given = self.input(size)
        cost = through_cli(DIAGNOSE + " --json", given)
        diagnosis, (rows, tags) = json.loads(cost.output), given["shape"]
        found = "; ".join(finding["title"] for finding in diagnosis["findings"]) or diagnosis["summary"]
        yield f"{cost}: {rows:,} rows of {tags} tags, {Path(given['data']).stat().st_size / 1e6:.0f} MB. {found}"
        return cost

    def growth(self, smaller, larger):
        few, many = (yield from self.diagnosis(smaller)), (yield from self.diagnosis(larger))
        times = f"{many.wall / few.wall:.1f} times the time ({many.cpu / few.cpu:.1f} in CPU; target 12)"
        yield f"Ten times the data: {times}, {many.gigabytes / few.gigabytes:.1f} times the memory (target 10)"
        return many

    def diagnose(self):
        ours, given = (yield from self.growth("tenth", "large")), self.input("large")
        peer = script("plain_script.py", given["plant"], given["data"]).as_it_says()
        yield f"{peer}: the plain script, scaled to {peer.output}"
        yield f"{peer.wall / ours.wall:.1f} times as fast ({peer.cpu / ours.cpu:.1f} in CPU). Targets: 10, 120 s, 4 GB"

    def stations(self):
        yield from self.growth("one-station", "ten-stations")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", default=["*"], help="names or patterns, such as diagnose or '*.small'")
    parser.add_argument("--list", action="store_true", help="list the rows")
    parser.add_argument("--results", type=Path, help="a JSON-lines file to keep results in, and to resume from")
    parser.add_argument("--summary", action="store_true", help="run nothing, and print what --results holds")
    parser.add_argument("--again", action="store_true", help="run the rows even if --results holds them")
    parser.add_argument("--inputs", type=Path, help="a folder in which to keep the inputs (1 GB) between runs")
    parser.add_argument("--shared", type=Path, help="holds station/, for the steam model against TESPy")
    options = parser.parse_args()
    journal, failed = Journal(options.results, "speed"), []
    with tempfile.TemporaryDirectory() as scratch:
        (folder := (options.inputs or Path(scratch)).resolve()).mkdir(parents=True, exist_ok=True)
        rows = Rows(folder, options.shared).by_name()
        chosen = [name for pattern in options.rows for name in rows if fnmatch(name, pattern)]
        if options.list or not chosen:
            parser.exit(0 if chosen else 2, f"The rows are: {', '.join(rows)}\n")
        for name in chosen:
            if options.summary or (name in journal.results and not options.again):
                print(*(f"{name:18} {line}\n" for line in journal.results.get(name, [])), sep="", end="")
                continue
            lines = []
            try:
                for line in rows[name]():
                    print(f"{name:18} {line}", flush=True)
                    lines.append(line)
                journal.keep(name, lines)
            except ChildProcessError as error:
                print(f"{name:18} FAILED: {error}", flush=True)
                failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
