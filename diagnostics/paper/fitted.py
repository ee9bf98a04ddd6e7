"""A network fitted to one part of a plant (the paper's section 5.2), and the file that keeps it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, PositiveFloat, ValidationError
from safetensors import SafetensorError, safe_open

from diagnostics.learning.shapley import Values
from diagnostics.paper.parts import Part
from diagnostics.paper.preparation import SPLITS, Prepared, splits
from diagnostics.paper.settings import NetworkSettings, Preparation
from diagnostics.paper.tables import Table, tag_unit
from plants.plant import Plant
from sensors.errors import InputError

if TYPE_CHECKING:  # torch is slow to load, and most steps of the paper need no network
    from diagnostics.paper.networks import Network

FORMAT, VERSION = "plant-twin part model", "1"
FEWEST_ROWS = 200


class Column(BaseModel):
    """One tag over the training rows, in SI."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    mean: float
    deviation: PositiveFloat
    lowest: float
    highest: float


class Card(BaseModel):
    """All that a model's file holds beside the weights."""

    model_config = ConfigDict(frozen=True)

    part: Part
    settings: NetworkSettings
    preparation: Preparation
    step: timedelta
    seed: int
    columns: list[Column]  # of the part's inputs, then its outputs
    losses: list[float] = []  # the validation error before training and after each epoch
    rmse: dict[str, list[float | None]] = {}  # by split, of each output, in SI

    def z_scores(self, rows: pd.DataFrame, part: Part | None = None) -> tuple[Values, Values]:
        """The inputs and outputs of the part, or of a sister, on the scale of the training rows."""
        mean, deviation = np.array([(column.mean, column.deviation) for column in self.columns]).T
        scores = ((rows[(part or self.part).tags].to_numpy() - mean) / deviation).astype(np.float32)
        return scores[:, : len(self.part.inputs)], scores[:, len(self.part.inputs) :]


@dataclass(frozen=True, repr=False)
class PartModel(Table):
    plant: Plant
    card: Card
    network: "Network"

    def __repr__(self) -> str:
        return f"PartModel({self.name} of {self.part.name})"

    @property
    def name(self) -> str:
        return self.card.settings.network

    @property
    def part(self) -> Part:
        return self.card.part

    def predict(self, rows: pd.DataFrame, part: Part | None = None) -> pd.DataFrame:
        """The outputs in SI, from prepared rows that are complete."""
        columns = self.card.columns[len(self.part.inputs) :]
        mean, deviation = np.array([(column.mean, column.deviation) for column in columns]).T
        outputs = self.network.predict(self.card.z_scores(rows, part)[0]) * deviation + mean
        return pd.DataFrame(outputs, rows.index, list((part or self.part).outputs))

    def residuals(self, prepared: Prepared, part: Part | None = None) -> pd.DataFrame:
        """Measured less predicted, in SI. A row in which any tag was filled or replaced is NaN: it is no evidence."""
        tags = (part or self.part).tags
        rows = prepared.complete(tags)
        predicted = self.predict(rows, part)
        return (rows[predicted.columns] - predicted).where(prepared.all_measured(rows.index, tags), axis=0)

    def position(self, output: str | None, part: Part | None = None) -> int:
        """Which output a tag is, of this part or of the sister. By default the first."""
        for outputs in (self.part.outputs, (part or self.part).outputs):
            if output in outputs:
                return outputs.index(output)
        if output is not None:
            raise InputError(f"{output!r} is not an output. Choose from: {', '.join((part or self.part).outputs)}")
        return 0

    @property
    def summary(self) -> str:
        losses = self.card.losses
        return (
            f"{self.name} of {self.part.name}: best at epoch {np.argmin(losses)} of {len(losses) - 1}. "
            f"The table gives its RMSE on each split.\nInputs: {', '.join(self.part.inputs)}"
        )

    def details(self) -> dict[str, Any]:
        return self.card.model_dump(mode="json", include={"part", "settings", "preparation", "seed"})

    def to_frame(self) -> pd.DataFrame:
        units = [tag_unit(self.plant, tag) for tag in self.part.outputs]
        errors = {
            split: [np.nan if e is None else unit.change_from_si(e) for e, unit in zip(rmse, units, strict=True)]
            for split, rmse in self.card.rmse.items()
        }
        return pd.DataFrame({"output": self.part.outputs, **errors, "unit": [unit.change_symbol for unit in units]})

    def to_bytes(self) -> bytes:
        import safetensors.torch

        labels = {"format": FORMAT, "version": VERSION, "plant": self.plant.name, "fingerprint": self.plant.fingerprint}
        weights = {name: tensor.clone() for name, tensor in self.network.state_dict().items()}
        return safetensors.torch.save(weights, {**labels, "card": self.card.model_dump_json()})


def fit_part(
    prepared: Prepared,
    part: Part,
    settings: NetworkSettings,
    seed: int = 0,
    progress: Callable[[float], None] = lambda done: None,
) -> PartModel:
    """Train on the first 70 % of the rows, stop early on the next 20 %, and keep the last 10 % for a test."""
    from diagnostics.paper.networks import train

    rows = prepared.complete(part.tags, FEWEST_ROWS)
    split = splits(len(rows))
    columns = [
        Column(mean=seen.mean(), deviation=seen.std() if np.ptp(seen) else 1, lowest=seen.min(), highest=seen.max())
        for _, seen in rows[split == "training"].items()
    ]
    preparation, step = prepared.preparation, prepared.step
    card = Card(part=part, settings=settings, preparation=preparation, step=step, seed=seed, columns=columns)
    inputs, targets = card.z_scores(rows)
    training, validation = (np.where((split == name)[:, None], targets, np.nan) for name in ("training", "validation"))
    trained = train(settings, inputs, training, validation, seed, progress)
    squares = PartModel(prepared.plant, card, trained.network).residuals(prepared) ** 2
    rmse = {name: [None if np.isnan(e) else e**0.5 for e in squares[split == name].mean()] for name in SPLITS}
    return PartModel(prepared.plant, card.model_copy(update={"losses": trained.losses, "rmse": rmse}), trained.network)


def load_model(path: str | Path, plant: Plant) -> PartModel:
    from diagnostics.paper.networks import build

    try:
        with safe_open(Path(path).expanduser(), "pt") as file:
            labels = file.metadata() or {}
            if labels.get("format") != FORMAT:
                raise InputError(f"{path} is not a model saved by `twin paper train`")
            if labels.get("version") != VERSION:
                raise InputError(f"{path} has format version {labels.get('version')}, not {VERSION}. Train it again")
            if labels.get("fingerprint") != plant.fingerprint:
                raise InputError(changed_plant(str(path), labels.get("plant"), plant))
            card = Card.model_validate_json(labels.get("card", ""))
            network = build(card.settings, len(card.part.inputs), len(card.part.outputs))
            network.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118 (no dict)
    except FileNotFoundError:
        raise InputError(f"cannot read {path}: no such file") from None
    except (OSError, SafetensorError, ValidationError, RuntimeError) as error:
        raise InputError(f"cannot read {path} as a model: {str(error).splitlines()[0]}") from error
    return PartModel(plant, card, network)


def changed_plant(model: str, fitted_to: str | None, plant: Plant) -> str:
    cause = "the plant file has changed since" if fitted_to == plant.name else f"this is {plant.name}"
    return f"{model} was fitted to {fitted_to}, and {cause}. Train it again"
