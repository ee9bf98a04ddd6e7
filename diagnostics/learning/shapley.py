"""Shapley values of any set function, and of a model's inputs against a background.

Few players are enumerated. Many are sampled in `pairs`, each an order of the players and its reverse, at `2 * players`
evaluations. The estimate is unbiased, adds up to the whole, and is exact for all interactions of two players. A player
without effect gets zero.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import comb

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.floating]
Coalitions = NDArray[np.bool_]
Orders = NDArray[np.intp]  # [pairs, players]: how many players join before each
SetFunction = Callable[[Coalitions], Values]  # [coalitions, players] -> [coalitions, ...]
Model = Callable[[Values], Values]  # [rows, columns] -> [rows, ...]

BATCH_CELLS = 1 << 18  # of one call, so that a small network's layers stay in the processor's cache


@dataclass(frozen=True)
class Shapley:
    """Each player's part in the step from `base` to `base + values.sum(axis=0)`."""

    values: Values  # [players, ...]
    errors: Values  # standard errors of `values`, on the large side: as if the pairs were independent
    base: Values  # [...], the worth of the empty coalition
    exact: bool

    def __str__(self) -> str:
        size, error = (np.abs(part).reshape(len(part), -1).mean(axis=1) for part in (self.values, self.errors))
        head = f"Mean size of the Shapley values ({'exact' if self.exact else 'sampled'})"
        return "\n".join([head, *(f"  player {i}: {size[i]:.4g} ± {error[i]:.2g}" for i in range(len(size)))])


def shapley_values(worth: SetFunction, players: int, *, pairs: int = 64, seed: int = 0) -> Shapley:
    """Shapley values of a set function: exact if that costs no more than sampling would."""
    if _enumerable(players, pairs):
        return _exact(worth, players)
    orders = _draw_orders(players, pairs, np.random.default_rng(seed))
    coalitions = _coalitions(orders)
    worths = np.asarray(worth(coalitions.reshape(-1, players)), dtype=float)
    worths = worths.reshape(*coalitions.shape[:-1], *worths.shape[1:])
    return Shapley(*_mean_and_error(_gains(orders, worths), np.ones(pairs)), base=worths[1, -1, 0], exact=False)


def attribute(
    model: Model,
    rows: Values,
    background: Values,
    groups: Sequence[Sequence[int]] | None = None,
    *,
    pairs: int = 64,
    seed: int = 0,
) -> Shapley:
    """Split `model(rows)`, less its mean over `background`, among groups of columns: values are [groups, rows, ...].

    An absent group takes its columns from a background row. By default each column is a group, and a column in no
    group always keeps the row's own value. Each pair meets one background row, not all of them, so a sampled row costs
    about `2 * pairs * groups` rows of the model. A multiple of the background's size is the most efficient `pairs`.
    """
    dtype = np.result_type(rows, background, np.float32)
    rows, background = np.ascontiguousarray(rows, dtype), np.ascontiguousarray(background, dtype)
    groups = [[column] for column in range(rows.shape[1])] if groups is None else groups
    players = len(groups)
    owner = _owners(groups, rows.shape[1])
    bits = np.dtype(f"i{rows.itemsize}")

    def masks(coalitions: Coalitions) -> NDArray[np.integer]:
        """All bits set in the columns that keep the row's own value."""
        ungrouped = np.ones((*coalitions.shape[:-1], 1), bool)
        return -np.concatenate([coalitions, ungrouped], axis=-1).take(owner, axis=-1).astype(bits)

    def mixed(mask: NDArray[np.integer], own: Values, others: Values) -> Values:
        # np.where without its branches, which on a random mask take longer than a small network does.
        inputs = (own.view(bits) ^ others.view(bits)) & mask
        inputs ^= others.view(bits)
        outputs = np.asarray(model(inputs.view(dtype).reshape(-1, inputs.shape[-1])))
        return outputs.reshape(*inputs.shape[:-1], *outputs.shape[1:])

    def worth(coalitions: Coalitions) -> Values:
        batches = _batches(len(rows), background.size)
        means = [
            [mixed(mask, rows[batch, None], background).mean(axis=1, dtype=float) for batch in batches]
            for mask in masks(coalitions)
        ]
        return np.array([np.concatenate(parts) for parts in means])

    if _enumerable(players, pairs / len(background)):
        return _exact(worth, players)

    # The control variate: in an additive model, a background row shifts every row's values as it does the centre's.
    rng, centre, shifts = np.random.default_rng(seed), rows.mean(axis=0), []
    for batch in _batches(len(background), 2 * players * len(owner)):
        orders = _draw_orders(players, len(background[batch]), rng)
        shifts.append(_gains(orders, mixed(masks(_coalitions(orders)), centre, background[batch])))
    control = np.concatenate(shifts)
    control -= control.mean(axis=0)

    orders = _draw_orders(players, pairs, rng)
    mask = masks(_coalitions(orders))
    # Each row starts elsewhere in the background, so that a mean over many rows needs few pairs.
    turns = np.arange(pairs) % len(background)
    starts = rng.integers(len(background), size=(len(rows), 1))
    met = rng.permutation(len(background))[(starts + turns) % len(background)]
    weights = 1 / np.bincount(turns)[turns]  # a background row that is met twice still counts once
    parts = []
    for batch in _batches(len(rows), 2 * pairs * control[0].size):
        own, others = rows[batch, None, None, None], background[met[batch, None, None]]
        # Filled in place: results kept from each call would fragment the heap, which slows the model.
        worths = np.empty((len(own), *mask.shape[:-1], *control.shape[2:]))
        for some in _batches(len(own), mask.size):
            worths[some] = mixed(mask, own[some], others[some])
        estimates = _gains(orders, np.moveaxis(worths, 0, 3)) - np.moveaxis(control[met[batch]], 0, 2)
        parts.append(_mean_and_error(estimates, weights))
    values, errors = np.concatenate(parts, axis=2)
    return Shapley(values, errors, base=np.asarray(model(rows)) - values.sum(axis=0), exact=False)


def _enumerable(players: int, pairs: float) -> bool:
    return players <= 2 or 2**players <= 2 * pairs * players


def _exact(worth: SetFunction, players: int) -> Shapley:
    member = (np.arange(2**players) >> np.arange(players)[:, None]) & 1 == 1  # [players, coalitions]
    weight = np.array([1 / (players * comb(players - 1, others)) for others in range(players)])
    worths = np.asarray(worth(member.T), dtype=float)
    values = np.tensordot(np.where(member, 1, -1) * weight[member.sum(axis=0) - member], worths, axes=1)
    return Shapley(values, np.zeros_like(values), worths[0], exact=True)


def _draw_orders(players: int, pairs: int, rng: np.random.Generator) -> Orders:
    """Each is as random as a shuffle, but over the pairs each player joins at evenly spread distances from the middle.

    The side is left to chance, since a pair holds both.
    """
    strata = rng.permuted(np.tile(np.arange(pairs)[:, None], players), axis=0)
    times = (strata + rng.random(strata.shape)) * rng.choice([-1, 1], strata.shape)
    return times.argsort().argsort()


def _coalitions(orders: Orders) -> Coalitions:
    """[2, steps, pairs, players]: those who have joined after each step, and those who have not."""
    joined = orders <= np.arange(orders.shape[1])[:, None, None]
    return np.stack([joined, ~joined])


def _gains(orders: Orders, worths: Values) -> Values:
    """From the worths of `_coalitions` to [pairs, players, ...]: the mean of each one's gain in the two directions."""
    lead = np.subtract(worths[0], worths[1], dtype=float)
    return np.diff(lead, axis=0, prepend=-lead[-1:])[orders, np.arange(len(orders))[:, None]] / 2


def _mean_and_error(estimates: Values, weights: Values) -> tuple[Values, Values]:
    if len(estimates) < 2:
        raise ValueError("a standard error needs at least two pairs")
    shares = weights / weights.sum()
    return np.tensordot(shares, estimates, axes=1), estimates.std(axis=0, ddof=1) * np.linalg.norm(shares)


def _owners(groups: Sequence[Sequence[int]], columns: int) -> NDArray[np.intp]:
    """Each column's group, or the number of groups if it has none."""
    owner = np.full(columns, len(groups))
    for player, members in enumerate(groups):
        owner[list(members)] = player
    if (owner < len(groups)).sum() != sum(map(len, groups)):
        raise ValueError("a column belongs to more than one group")
    return owner


def _batches(count: int, cells_each: int) -> list[slice]:
    step = max(1, BATCH_CELLS // cells_each)
    return [slice(start, start + step) for start in range(0, count, step)]
