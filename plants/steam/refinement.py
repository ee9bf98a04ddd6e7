"""Fits a steam model's constants to healthy readings.

Each constant has a normal prior at its design value. Each sensor's offset and gain have a prior with heavy tails. So
what several sensors agree on moves the physics, and what one sensor alone says stays with that sensor.
"""

import warnings
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import linalg
from scipy.cluster.vq import kmeans2

from sensors.arrays import Array

if TYPE_CHECKING:
    from plants.steam.model import SteamCycle

POINTS = 60  # typical operating points, each the mean of many rows
MOST_ROWS = 20_000
STEPS = 8
FREEDOM = 2.0  # of the Student distribution of the sensors' errors
GAIN_SPREAD = 0.01
LEAST_SCATTER = 0.15  # of the points about the fit, as a share of a sensor's usual offset


def usual_offset(measure: str | None, rated: float) -> float:
    """How far a plant's sensor usually is from the truth, in SI."""
    if measure == "temperature":
        return 0.7
    return {"pressure": 0.005 * rated + 150, "power": 0.004 * rated}.get(measure or "", 0.015 * abs(rated) + 1e-6)


class Refinement:
    """Its unknowns are `moves` from the design, each in its prior's spreads: constants, then offsets, then gains."""

    def __init__(self, model: "SteamCycle", healthy: pd.DataFrame) -> None:
        self.model, self.names = model, list(model.sheet.priors)
        self.count = len(self.names)
        self.design = np.array([model.sheet.values[name] for name in self.names])
        self.spreads, self.relative = (np.array(column) for column in zip(*model.sheet.priors.values(), strict=True))
        self.rated = model.slopes(model.rated_point, [], {})[0][0, :-1]
        measures = [model.plant.sensors[tag].measures for tag in model.outputs]
        self.usual = np.array([usual_offset(*sensor) for sensor in zip(measures, self.rated, strict=True)])
        self.scatter = np.ones(len(measures))
        self.moves = np.zeros(self.count + 2 * len(measures))
        self.boundary, self.readings, self.weights = _typical_points(model, healthy, self.usual)
        if self.weights.any():
            self._fit()

    def constants(self, moves: Array) -> dict[str, float]:
        change = moves[: self.count] * self.spreads
        values = np.where(self.relative, self.design * np.exp(change * self.relative), self.design + change)
        return dict(zip(self.names, values.tolist(), strict=True))

    def calibration(self) -> tuple[Array, Array]:
        """Each output's sensor reads `offset + gain * true`."""
        offsets, gains = self.moves[self.count :].reshape(2, -1)
        return offsets * self.usual - gains * GAIN_SPREAD * self.rated, 1 + gains * GAIN_SPREAD

    def _fit(self) -> None:
        """Gauss-Newton steps. One that makes the fit worse, or loses a point, is halved."""
        trial, lowest = self.moves, np.inf
        for _ in range(STEPS):
            errors, jacobian = self._linearise(trial)
            if not self._cost(errors, trial) <= lowest:
                trial = (trial + self.moves) / 2
                continue
            self.moves, trial = trial, self._step(errors, jacobian, trial)
            lowest = self._cost(errors, self.moves)
            if np.abs(trial - self.moves).max() < 0.1:
                break

    def _linearise(self, moves: Array) -> tuple[Array, Array]:
        """Each reading's error [point, tag] in usual offsets, and how the moves would lessen it [point, tag, move]."""
        constants = self.constants(moves)
        true, slopes = self.model.with_constants(constants).slopes(self.boundary, self.names, {})
        if not moves.any():  # a point that the design model cannot solve is no operating point
            solved = np.isfinite(slopes).all(axis=(1, 2))
            self.boundary, self.readings, self.weights = (
                self.boundary[solved],
                self.readings[solved],
                self.weights[solved],
            )
            true, slopes = true[solved], slopes[solved]
        by_constant = slopes[:, :-1] * np.where(self.relative, list(constants.values()), 1) * self.spreads
        by_gain = GAIN_SPREAD * (true[:, :-1] - self.rated) / self.usual
        offsets, gains = moves[self.count :].reshape(2, -1)
        errors = (self.readings - true[:, :-1]) / self.usual - offsets - gains * by_gain
        own = np.broadcast_to(np.eye(len(self.usual)), (*errors.shape, len(self.usual)))
        return errors, np.concatenate([by_constant / self.usual[:, None], own, own * by_gain[:, :, None]], axis=2)

    def _step(self, errors: Array, jacobian: Array, moves: Array) -> Array:
        """The best moves if the model were linear. It also learns each sensor's scatter about them."""
        precision = self.weights / self.scatter
        trust = precision**2 * (_student(errors * precision) if moves.any() else 1)
        weighted = (jacobian * np.sqrt(trust)[:, :, None]).reshape(-1, len(moves))
        wanted = errors + jacobian @ moves
        normal, pull = weighted.T @ weighted, weighted.T @ (np.sqrt(trust) * wanted).ravel()
        for _ in range(6):
            prior = np.r_[np.ones(self.count), _student(moves[self.count :])]
            moves = linalg.cho_solve(linalg.cho_factor(normal + np.diag(prior)), pull)
        left = (wanted - jacobian @ moves) * self.weights
        self.scatter = np.sqrt((left**2).sum(axis=0) / (self.weights > 0).sum(axis=0).clip(1) + LEAST_SCATTER**2)
        return moves

    def _cost(self, errors: Array, moves: Array) -> float:
        heavy = np.r_[(errors * self.weights / self.scatter).ravel(), moves[self.count :]]
        return float((FREEDOM + 1) * np.log1p(heavy**2 / FREEDOM).sum() + (moves[: self.count] ** 2).sum())


def _student(errors: Array) -> Array:
    """The weight that turns least squares into a fit with heavy tails."""
    return (FREEDOM + 1) / (FREEDOM + errors**2)


def _typical_points(model: "SteamCycle", healthy: pd.DataFrame, usual: Array) -> tuple[Array, Array, Array]:
    """Mean inputs and readings of clusters of like rows, and each reading's weight. Means shed the sensors' noise."""
    rows = healthy.iloc[:: len(healthy) // MOST_ROWS + 1].reindex(columns=[*model.inputs, *model.outputs]).astype(float)
    rows = rows.where(np.isfinite(rows))
    rows = rows.fillna({tag: model.rated[tag] for tag in model.inputs if rows[tag].isna().all()})
    inputs, readings = np.split(rows.dropna(subset=list(model.inputs)).to_numpy(), [len(model.inputs)], axis=1)
    if not readings.size:
        return inputs, readings, np.zeros_like(readings)
    effects = model.derivatives(model.rated_point, [], {})[1][0, :-1]
    # An input counts for more the more it moves the readings, but by a square root, so that the load is not all.
    reach = np.linalg.norm(effects / usual[:, None], axis=0)
    places = (inputs - model.rated_point) * np.sqrt(reach / (inputs.std(axis=0) + 1e-12))
    labels = np.zeros(len(inputs), dtype=int)
    if (distinct := len(np.unique(places, axis=0))) > 1:
        with warnings.catch_warnings(action="ignore"):  # a cluster may empty
            labels = kmeans2(places, min(POINTS, distinct), iter=5, minit="++", seed=0)[1]
    # Averaging what the inputs do not explain keeps a gap or a spike from shifting a reading against its inputs.
    unexplained = pd.DataFrame(readings - (inputs - model.rated_point) @ effects.T)
    distance = (unexplained - unexplained.groupby(labels).transform("median")).abs()
    kept = unexplained.where(distance <= 8 * distance.median() + usual).groupby(labels)
    boundary, counts = pd.DataFrame(inputs).groupby(labels).mean().to_numpy(), kept.count().to_numpy()
    means = kept.mean().fillna(0).to_numpy() + (boundary - model.rated_point) @ effects.T
    common = np.bincount(labels)[np.unique(labels)] > len(inputs) / 2000
    return boundary[common], means[common], np.sqrt(counts / (counts + 5))[common]
