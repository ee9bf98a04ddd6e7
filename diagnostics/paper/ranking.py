"""The inputs by influence (the paper's Table 5 and Figure 11): perturbation power beside true Shapley values."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from diagnostics.learning.shapley import attribute
from diagnostics.paper.fitted import PartModel
from diagnostics.paper.parts import Part
from diagnostics.paper.perturbation import perturbation_power
from diagnostics.paper.preparation import Prepared
from diagnostics.paper.tables import Table
from sensors.errors import InputError

TOP = 5
ROWS, BACKGROUND = 200, 50
MEASURES = ("power", "shapley")


@dataclass(frozen=True)
class Agreement:
    first: str
    second: str
    spearman: float | None  # None where one of them ranks nothing
    top_shared: int  # of the top five

    def __str__(self) -> str:
        correlation = "none" if self.spearman is None else f"{self.spearman:.2f}"
        return f"{self.first} and {self.second}: rank correlation {correlation}, {self.top_shared} of the top shared"


@dataclass(frozen=True)
class Ranking(Table):
    output: str
    names: dict[str, str]  # of the inputs
    scores: pd.DataFrame  # a row an input, strongest first, and a column such as `lstm_power`; 1 is the strongest
    agreements: list[Agreement]

    @property
    def summary(self) -> str:
        return "\n".join(
            [
                f"The influence of each input on {self.output}, where 1 is the largest. "
                "`power` is the paper's perturbation power, and `shapley` the mean size of the Shapley value.",
                "A ranking is no finding: some extraction ranks high on a healthy turbine too.",
                *(f"  {agreement}" for agreement in self.agreements),
            ]
        )

    def details(self) -> dict[str, Any]:
        return {"output": self.output, "agreements": [asdict(agreement) for agreement in self.agreements]}

    def to_frame(self) -> pd.DataFrame:
        frame = self.scores.round(3).rename_axis("input").reset_index()
        frame.insert(1, "name", frame["input"].map(self.names))
        return frame


def rank_inputs(
    models: Sequence[PartModel], prepared: Prepared, part: Part, output: str | None = None, seed: int = 0
) -> Ranking:
    """Both measures are taken about the rows of `part`, which is the models' own or a sister."""
    if any(model.part != models[0].part for model in models):
        raise InputError("the models must share their part, inputs and outputs to be ranked side by side")
    position, rows = models[0].position(output, part), prepared.evidence(part.tags)
    if len(rows) < BACKGROUND:
        raise InputError(f"the tags of {part.name} were all measured in {len(rows)} rows, and {BACKGROUND} are needed")
    drawn = np.random.default_rng(seed).choice(len(rows), ROWS + BACKGROUND)
    kinds = [model.name for model in models]
    labels = [kind if kinds.count(kind) == 1 else f"{kind}{n}" for n, kind in enumerate(kinds, 1)]
    columns = {}
    for label, model in zip(labels, models, strict=True):
        inputs, settled = model.card.z_scores(rows, part)[0], model.network.settled
        explained, background = np.split(inputs[drawn], [ROWS])
        values = attribute(settled, explained, background, pairs=BACKGROUND // 2, seed=seed).values
        sizes = np.abs(values[..., position]).mean(axis=1)
        columns[f"{label}_power"] = perturbation_power(settled, inputs.mean(axis=0, dtype=float))[:, position]
        columns[f"{label}_shapley"] = sizes / (sizes.max() or 1)
    scores = pd.DataFrame(columns, index=list(part.inputs))
    scores = scores.iloc[np.argsort(-scores.filter(like="_power").mean(axis=1).to_numpy(), kind="stable")]
    pairs = [(f"{a}_{measure}", f"{b}_{measure}") for a, b in combinations(labels, 2) for measure in MEASURES]
    pairs += [(f"{label}_power", f"{label}_shapley") for label in labels]
    names = {tag: prepared.plant.label(tag) for tag in part.inputs}
    return Ranking(part.outputs[position], names, scores, [_agreement(scores, *pair) for pair in pairs])


def _agreement(scores: pd.DataFrame, first: str, second: str) -> Agreement:
    spearman = scores[[first, second]].corr(method="spearman").to_numpy()[0, 1]
    shared = scores[first].nlargest(TOP).index.intersection(scores[second].nlargest(TOP).index)
    return Agreement(first, second, None if pd.isna(spearman) else float(spearman), len(shared))
