"""Which coalitions to evaluate for Shapley values, and the weights that turn their worths into values.

A design is a few coalitions that, with their complements, give an unbiased estimate once the players are relabelled
at random. The complements make it exact for all interactions of two players.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import comb
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.floating]
Coalitions = NDArray[np.bool_]
Sampler = Literal["orders", "blocks"]


@dataclass(frozen=True)
class Designs:
    coalitions: Coalitions  # [designs, coalitions, players]; each design ends with the full coalition
    weights: Values  # [designs, players, coalitions], on the lead of each coalition over its complement

    def with_complements(self) -> Coalitions:
        return np.stack([self.coalitions, ~self.coalitions])

    def estimates(self, worths: Values) -> Values:
        """From the worths of `with_complements()`, [2, designs, coalitions, ...], to [designs, players, ...]."""
        lead = np.subtract(worths[0], worths[1], dtype=float)
        return (self.weights @ lead.reshape(*lead.shape[:2], -1)).reshape(*self.weights.shape[:2], *lead.shape[2:])


def all_coalitions(players: int) -> Coalitions:
    return (np.arange(2**players)[:, None] >> np.arange(players)) & 1 == 1


def exact_weights(players: int) -> Values:
    """[players, coalitions]: what the worth of each of `all_coalitions` adds to each player's value."""
    member = all_coalitions(players).T
    weight = np.array([1 / (players * comb(players - 1, others)) for others in range(players)])
    return np.where(member, 1, -1) * weight[member.sum(axis=0) - member]


def draw(sampler: Sampler, players: int, count: int, rng: np.random.Generator) -> Designs:
    """`count` designs, each kind equally often, with the players relabelled at random in each."""
    kinds = SAMPLERS[sampler](players)
    kind = np.resize(rng.permutation(len(kinds.weights)), count)[:, None]
    labels = rng.permuted(np.tile(np.arange(players), (count, 1)), axis=1)
    return Designs(kinds.coalitions[kind, :, labels].swapaxes(1, 2), kinds.weights[kind, labels])


def _orders(players: int) -> Designs:
    """The players join one by one, and each is paid the mean of its gains in that order and in the reverse."""
    weights = (np.eye(players) - np.eye(players, k=-1)) / 2
    weights[0, -1] += 1 / 2
    return Designs(np.tri(players, dtype=bool)[None], weights[None])


@cache
def _blocks(players: int) -> Designs:
    """For each size, the cyclic shifts of one coalition, chosen to be as near to a balanced block design as can be.

    The difference between two players' Shapley values is the mean, over sizes, of the difference between their
    least-squares effects among coalitions of that size. So every evaluation informs every player, not just two.
    """
    seats = players | 1  # an idle seat makes the number odd: some sizes have no invertible cycle otherwise
    shifts = (np.arange(seats)[:, None] - np.arange(seats)) % seats
    rng = np.random.default_rng(0)
    coalitions, weights = [], []
    for size in range(1, seats // 2 + 1):
        trials = rng.permuted(np.tile(np.arange(seats) < size, (300, 1)), axis=1)
        spectra = np.fft.rfft(trials)[:, 1:]
        best = np.argmin((1 / (np.abs(spectra) ** 2 + 1e-12)).sum(axis=1))
        effects = np.fft.irfft(np.r_[0, 1 / spectra[best]], seats)[shifts[:players]] / 2
        coalitions.append(np.vstack([trials[best][shifts[:, :players]], np.ones(players, bool)]))
        weights.append(np.column_stack([effects - effects.mean(axis=0), np.full(players, 1 / players)]))
    return Designs(np.array(coalitions), np.array(weights))


SAMPLERS: dict[Sampler, Callable[[int], Designs]] = {"orders": _orders, "blocks": _blocks}
