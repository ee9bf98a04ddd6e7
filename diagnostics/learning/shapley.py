"""Shapley values of any set function, and of a model's inputs against a background.

Few players are enumerated. Many are sampled in `pairs`, each a design of coalitions and its complement, about
`2 * players` evaluations. There are two samplers, both unbiased, and both add up to the whole:

- `orders`: a random order and its reverse. A player without effect gets exactly zero, and a weak one a small error.
- `blocks`: about half the squared error in all, but spread over every player. Use it to rank the strong ones.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from diagnostics.learning.coalitions import Coalitions, Sampler, Values, all_coalitions, draw, exact_weights

SetFunction = Callable[[Coalitions], Values]  # [coalitions, players] -> [coalitions, ...]
Model = Callable[[Values], Values]  # [rows, columns] -> [rows, ...]

BATCH_CELLS = 1 << 18  # input cells a call, so that a small network's layers stay in the processor's cache


@dataclass(frozen=True)
class Shapley:
    """Each player's part in the step from `base` to `base + values.sum(axis=0)`."""

    values: Values  # [players, ...]
    errors: Values  # standard errors of `values`; zero when exact
    base: Values  # [...], the worth of the empty coalition
    exact: bool

    def __str__(self) -> str:
        size, error = (np.abs(part).reshape(len(part), -1).mean(axis=1) for part in (self.values, self.errors))
        head = f"Mean size of the Shapley values ({'exact' if self.exact else 'sampled'})"
        return "\n".join([head, *(f"  player {i}: {size[i]:.4g} ± {error[i]:.2g}" for i in range(len(size)))])


def shapley_values(
    worth: SetFunction, players: int, *, pairs: int = 64, sampler: Sampler = "orders", seed: int = 0
) -> Shapley:
    """Shapley values of a set function: exact if that costs no more than sampling would."""
    if _enumerable(players, pairs):
        worths = np.asarray(worth(all_coalitions(players)), dtype=float)
        values = np.tensordot(exact_weights(players), worths, axes=1)
        return Shapley(values, np.zeros_like(values), worths[0], exact=True)
    designs = draw(sampler, players, pairs, np.random.default_rng(seed))
    coalitions = designs.with_complements()
    worths = np.asarray(worth(coalitions.reshape(-1, players)), dtype=float)
    worths = worths.reshape(*coalitions.shape[:-1], *worths.shape[1:])
    return Shapley(*_mean_and_error(designs.estimates(worths)), base=worths[1, 0, -1], exact=False)


def attribute(
    model: Model,
    rows: Values,
    background: Values,
    groups: Sequence[Sequence[int]] | None = None,
    *,
    pairs: int = 64,
    sampler: Sampler = "orders",
    seed: int = 0,
) -> Shapley:
    """Split `model(rows)`, less its mean over `background`, among groups of columns: values are [groups, rows, ...].

    An absent group takes its columns from a background row. By default each column is a group, and a column in no
    group always keeps the row's own value. Each pair meets one background row, not all of them, so a sampled row costs
    about `2 * pairs * groups` rows of the model. A multiple of the background's size is the most efficient `pairs`.
    The standard errors count the background as a sample too, so they err on the large side.
    """
    dtype = np.result_type(rows, background, np.float32)
    rows, background = np.ascontiguousarray(rows, dtype), np.ascontiguousarray(background, dtype)
    groups = [[column] for column in range(rows.shape[1])] if groups is None else groups
    players = len(groups)
    owner = _owners(groups, rows.shape[1])

    def columns(coalitions: Coalitions) -> Coalitions:
        return np.concatenate([coalitions, np.ones((*coalitions.shape[:-1], 1), bool)], axis=-1).take(owner, axis=-1)

    def mixed(present: Coalitions, own: Values, others: Values) -> Values:
        inputs = _select(present, own, others)
        outputs = np.asarray(model(inputs.reshape(-1, inputs.shape[-1])))
        return outputs.reshape(*inputs.shape[:-1], *outputs.shape[1:])

    def worth(coalitions: Coalitions) -> Values:
        batches = _batches(len(rows), background.size)
        means = [
            [mixed(present, rows[batch, None], background).mean(axis=1, dtype=float) for batch in batches]
            for present in columns(coalitions)
        ]
        return np.array([np.concatenate(parts) for parts in means])

    if _enumerable(players, pairs / len(background)):
        return shapley_values(worth, players, pairs=2**players)

    rng = np.random.default_rng(seed)
    centre = rows.mean(axis=0)

    def from_centre(others: Values) -> Values:
        designs = draw(sampler, players, len(others), rng)
        return designs.estimates(mixed(columns(designs.with_complements()), centre, others[:, None]))

    # The control variate: in an additive model, a background row shifts every row's values as it does the centre's.
    pair_cells = 2 * players * len(owner)
    control = np.concatenate([from_centre(background[batch]) for batch in _batches(len(background), pair_cells)])
    control -= control.mean(axis=0)
    designs = draw(sampler, players, pairs, rng)
    present = columns(designs.with_complements())[..., None, :]
    # Each row starts elsewhere in the background, so that a mean over many rows needs few pairs.
    turns = np.arange(pairs)[:, None] + rng.integers(len(background), size=len(rows))
    drawn = rng.permutation(len(background))[turns % len(background)]
    parts = []
    for batch in _batches(len(rows), present.size):
        estimates = designs.estimates(mixed(present, rows[batch], background[drawn[:, None, batch]]))
        parts.append(_mean_and_error(estimates - control[drawn[:, batch]].swapaxes(1, 2)))
    values, errors = np.concatenate(parts, axis=2)
    return Shapley(values, errors, base=np.asarray(model(rows)) - values.sum(axis=0), exact=False)


def _enumerable(players: int, pairs: float) -> bool:
    return players <= 2 or 2**players <= 2 * pairs * players


def _owners(groups: Sequence[Sequence[int]], columns: int) -> np.ndarray:
    """Each column's group, or the number of groups if it has none."""
    owner = np.full(columns, len(groups))
    for player, members in enumerate(groups):
        owner[list(members)] = player
    if (owner < len(groups)).sum() != sum(map(len, groups)):
        raise ValueError("a column belongs to more than one group")
    return owner


def _select(present: Coalitions, own: Values, others: Values) -> Values:
    """`np.where` without its branches, which on a random mask take longer than a small network does."""
    bits = np.dtype(f"i{own.itemsize}")
    chosen = (own.view(bits) ^ others.view(bits)) * present
    chosen ^= others.view(bits)
    return chosen.view(own.dtype)


def _batches(count: int, cells_each: int) -> list[slice]:
    step = max(1, BATCH_CELLS // cells_each)
    return [slice(start, start + step) for start in range(0, count, step)]


def _mean_and_error(estimates: Values) -> tuple[Values, Values]:
    if len(estimates) < 2:
        raise ValueError("a standard error needs at least two pairs")
    return estimates.mean(axis=0), estimates.std(axis=0, ddof=1) / np.sqrt(len(estimates))
