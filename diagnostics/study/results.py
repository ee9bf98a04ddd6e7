"""What a study found, and how it is shown as text."""

from dataclasses import dataclass
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd

from diagnostics.study.classification import Classification
from diagnostics.study.patterns import Boundary
from sensors.arrays import Array


@dataclass(frozen=True)
class Score:
    """One network on one classification, averaged over the repeats."""

    classification: Classification
    boundary: Boundary
    network: str
    confusions: Array  # [repeat, true class, diagnosed class]
    seconds: float  # of one core, for tuning and all repeats

    @property
    def confusion(self) -> pd.DataFrame:
        """The probability of each diagnosis (columns) for each true class (rows)."""
        names = [fault.name for fault in self.classification.classes]
        return pd.DataFrame(self.confusions.mean(axis=0), names, names)

    @property
    def per_class(self) -> pd.Series:
        return pd.Series(np.diag(self.confusion), self.confusion.index)

    @property
    def pav(self) -> float:
        """The mean probability of a true diagnosis."""
        return float(self.per_class.mean())

    def summary(self) -> dict[str, Any]:
        means = np.einsum("rcc->rc", self.confusions).mean(axis=1)
        return {
            "variation": self.classification.name,
            "boundary": self.boundary,
            "network": self.network,
            "pav": self.pav,
            "standard_error": float(means.std(ddof=1) / len(means) ** 0.5) if len(means) > 1 else None,
            "seconds": self.seconds,
        }


@dataclass(frozen=True)
class Study:
    plant: str
    repeats: int
    patterns: int  # of each class, in each learning and each validation set
    amplitudes: dict[str, float]  # each monitored variable's noise, in percent
    results: list[Score]
    notes: tuple[str, ...] = ()

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([score.summary() for score in self.results])

    def to_dict(self) -> dict[str, Any]:
        results = [
            score.summary()
            | {
                "classes": list(score.confusion.index),
                "per_class": score.per_class.to_dict(),
                "confusion": score.confusion.to_numpy().tolist(),
            }
            for score in self.results
        ]
        return vars(self) | {"results": results, "notes": list(self.notes)}

    def cases(self) -> list[list[Score]]:
        """The networks' scores, grouped by classification and boundary."""
        grouped: dict[tuple[int, str], list[Score]] = {}
        for score in self.results:
            grouped.setdefault((id(score.classification), score.boundary), []).append(score)
        return list(grouped.values())

    def __str__(self) -> str:
        cases = self.cases()
        rows = [
            {"variation": case[0].classification.name, "classes": len(case[0].per_class), "boundary": case[0].boundary}
            | {score.network: f"{score.pav:.3f}" for score in case}
            | {f"{score.network} s": f"{score.seconds:.1f}" for score in case}
            for case in cases
        ]
        amplitudes = [f"{tag} {size:.2g}" for tag, size in self.amplitudes.items()]
        parts = [
            f"{self.plant}: mean probability of a true diagnosis, and CPU seconds.\n"
            f"Repeats: {self.repeats}, of {self.patterns:,} patterns a class.",
            pd.DataFrame(rows).to_string(index=False),
            fill(f"Noise amplitudes in percent: {', '.join(amplitudes)}.", 120, max_lines=2, placeholder=" ..."),
        ]
        if len(cases) == 1:
            parts += _in_detail(cases[0])
        return "\n\n".join([*parts, *self.notes])


def _in_detail(case: list[Score]) -> list[str]:
    """Each class's probability of a true diagnosis, and the best network's confusion matrix."""
    best = max(case, key=lambda score: score.pav)
    numbered = [f"{number:>2} {name}" for number, name in enumerate(best.confusion.index, 1)]
    per_class = pd.DataFrame({score.network: score.per_class.to_numpy() for score in case}, numbered)
    confusion = pd.DataFrame(100 * best.confusion.to_numpy(), numbered, range(1, len(numbered) + 1))
    return [
        per_class.to_string(float_format="{:.3f}".format),
        f"How {best.network} diagnosed each class, in percent:\n{confusion.to_string(float_format='{:.0f}'.format)}",
    ]
