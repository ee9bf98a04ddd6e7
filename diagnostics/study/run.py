"""The study: learn, validate and count, many times over, for each classification and boundary."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar, get_args

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from diagnostics.study.classification import Classification, classification, default_classifications
from diagnostics.study.networks import NETWORKS, Classifier, confusion
from diagnostics.study.patterns import Boundary, draw
from diagnostics.study.results import Score, Study
from diagnostics.study.space import diagnostic_space
from plants.plant import Plant
from sensors.arrays import Array
from sensors.errors import InputError
from sensors.names import suggestion

Variation = int | str | Path
Name = TypeVar("Name", bound=str)

BOUNDARIES: tuple[Boundary, ...] = get_args(Boundary)
_COMPARED = 2, 12  # the variations on which the paper compares the boundaries
_RANGES = {"repeats": (1, 1000), "patterns": (20, 5000), "seed": (0, 2**63)}
_MOST_THREADS = 4


def run_study(
    plant: Plant,
    variation: Variation | Sequence[Variation] = (),
    boundary: str | Sequence[str] = (),
    network: str | Sequence[str] = (),
    matrix: str | Path | pd.DataFrame | None = None,
    noise: Mapping[str, float] | None = None,
    repeats: int = 100,
    patterns: int = 1000,
    seed: int = 0,
    progress: Callable[[str, float], None] = lambda step, done: None,
) -> Study:
    """How well each network tells the classes of each variation apart, within each boundary.

    A `variation` is the number of one of the paper's, or a classification file. Without one, an engine like the
    paper's gets all twelve, and any other plant a class for each of its own faults. `matrix` is a maker's, in percent
    per percent, and `noise` gives amplitudes in percent by tag.
    """
    for name, value in {"repeats": repeats, "patterns": patterns, "seed": seed}.items():
        if not _RANGES[name][0] <= value <= _RANGES[name][1]:
            raise InputError(f"{name} must be from {_RANGES[name][0]} to {_RANGES[name][1]:,}, not {value}")
    boundaries, networks = _chosen("boundary", boundary, BOUNDARIES), _chosen("network", network, list(NETWORKS))
    space = diagnostic_space(plant, matrix, noise or {})
    variations = [variation] if isinstance(variation, int | str | Path) else list(dict.fromkeys(variation))
    classifications = [classification(one, space) for one in variations] or default_classifications(space)
    cases = [
        (one, limit)
        for one in classifications
        for limit in boundaries or (BOUNDARIES if not variations and one.name in _COMPARED else ["none"])
    ]

    results: list[Score] = []
    # The products are too small for a threaded BLAS to pay, so the cores take a repeat each.
    with threadpool_limits(1), ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1)) as pool:
        for number, (one, limit) in enumerate(cases):
            trial = _Trial(one, limit, networks or list(NETWORKS), patterns, seed)
            outcomes = []
            for outcome in pool.map(trial.repeat, range(repeats)):
                outcomes.append(outcome)
                progress(f"Variation {one.name}, boundary {limit}", (number + len(outcomes) / repeats) / len(cases))
            results += trial.scores(outcomes)
    used = sorted(space.borrowed & {p for one in classifications for fault in one.classes for p in fault.parameters})
    notes = (
        (f"The matrix lacks the sensors {', '.join(used)}, so their columns come from the physics.",) if used else ()
    )
    return Study(plant.name, repeats, patterns, space.amplitudes, results, notes)


class _Trial:
    """One classification within one boundary. Every network sees the same sets, whichever others are asked for."""

    def __init__(self, case: Classification, boundary: Boundary, networks: list[str], count: int, seed: int) -> None:
        self.case, self.boundary, self.count, self.seed = case, boundary, count, seed
        self.classifiers: dict[str, Classifier] = {}
        self.tuning: dict[str, float] = {}
        for name in networks:
            start = time.thread_time()
            self.classifiers[name] = NETWORKS[name](case.classes, boundary, count, np.random.default_rng([seed, 0]))
            self.tuning[name] = time.thread_time() - start

    def repeat(self, number: int) -> dict[str, tuple[Array, float]]:
        """Each network's confusion matrix and seconds."""
        random, outcome = np.random.default_rng([self.seed, 1, number]), {}
        learning, validation = (draw(self.case.classes, self.boundary, self.count, random) for _ in range(2))
        for name, classifier in self.classifiers.items():
            start = time.thread_time()
            outcome[name] = confusion(classifier, learning, validation), time.thread_time() - start
        return outcome

    def scores(self, outcomes: list[dict[str, tuple[Array, float]]]) -> Iterator[Score]:
        for name, tuning in self.tuning.items():
            confusions, seconds = zip(*(outcome[name] for outcome in outcomes), strict=True)
            yield Score(self.case, self.boundary, name, np.array(confusions), tuning + sum(seconds))


def _chosen(what: str, names: str | Sequence[str], known: Sequence[Name]) -> list[Name]:
    names = [names] if isinstance(names, str) else names
    for name in set(names) - set(known):
        raise InputError(f"there is no {what} {name!r}.{suggestion(name, known)}")
    return [name for name in known if name in names]
