"""The classifiers. Each is tuned once for a classification, and then learns afresh in every repeat.

They run in single precision on arrays that fit the cache, which is where their speed comes from.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.spatial import KDTree
from scipy.stats import qmc

from diagnostics.study.patterns import NOISE, Boundary, FaultClass, Patterns, draw
from sensors.arrays import Array

Rows = NDArray[np.float32]
Diagnoses = NDArray[np.intp]
Classifier = Callable[[Patterns, Rows], Diagnoses]  # from a learning set and patterns [pattern, variable]
Builder = Callable[[Sequence[FaultClass], Boundary, int, np.random.Generator], Classifier]

RBN_SPREADS, PNN_SPREADS = (1.0, 1.5, 2.2, 3.3, 5.0, 10.0), (0.25, 0.32, 0.4, 0.5)
_BLOCK = 2**17  # kernel values computed together
_MLP_ITERATIONS, _MLP_DECAY = 120, 1.0
_RBN_NEURONS = 200
_CLOSE_CALL = 1.5  # between the logarithms of two densities


def mlp(learning: Patterns, patterns: Rows) -> Diagnoses:
    """One layer of tanh units and a softmax, trained by L-BFGS on the cross-entropy."""
    classes, count, variables = learning.shape
    hidden, rows = max(12, classes + classes // 3), learning.reshape(-1, variables)
    # Gas-path variables are nearly collinear, and training is several times quicker once they are not.
    spreads, axes = np.linalg.eigh(np.atleast_2d(np.cov(rows.T)))
    spreads = np.maximum(spreads, NOISE**2 / 4)  # less only where there are too few patterns to span the space
    whiten, centre = (axes / np.sqrt(spreads)).T.astype(np.float32), rows.mean(axis=0)
    inputs, units = _with_ones(whiten @ (rows - centre).T), np.ones((hidden + 1, len(rows)), dtype=np.float32)
    split = hidden * (variables + 1)

    def layers(weights: Array) -> tuple[Rows, Rows]:
        single = weights.astype(np.float32)
        return single[:split].reshape(hidden, -1), single[split:].reshape(classes, -1)

    def loss(weights: Array) -> tuple[float, Array]:
        first, second = layers(weights)
        active = np.tanh(np.matmul(first, inputs, out=units[:-1]), out=units[:-1])
        scores = second @ units
        scores -= scores.max(axis=0)
        own = np.einsum("ccp->cp", scores.reshape(classes, classes, count))  # a view of each pattern's true class
        value = _MLP_DECAY / 2 * weights @ weights - own.sum(dtype=float)
        total = np.exp(scores, out=scores).sum(axis=0)
        scores *= 1 / total
        own -= 1
        by_second, back = (units @ scores.T).T, second[:, :-1].T @ scores
        back *= np.subtract(1, np.square(active, out=active), out=active)
        gradient = np.concatenate([back @ inputs.T, by_second], axis=None)
        return (value + np.log(total).sum(dtype=float)) / len(rows), (gradient + _MLP_DECAY * weights) / len(rows)

    start = np.random.default_rng(0).normal(0, 0.1, split + classes * (hidden + 1))
    options = {"maxiter": _MLP_ITERATIONS, "maxcor": 25, "ftol": 0, "gtol": 1e-5}
    first, second = layers(minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x)
    return (second @ _with_ones(np.tanh(first @ _with_ones(whiten @ (patterns - centre).T)))).argmax(axis=0)


def rbn(learning: Patterns, patterns: Rows, spread: float) -> Diagnoses:
    """Gaussian neurons centred on learning patterns, and a linear layer fitted by least squares."""
    classes, _, variables = learning.shape
    centres = learning[:, : max(10, _RBN_NEURONS // classes + 1)].reshape(-1, variables)
    gram, targets = 1e-7 * np.eye(len(centres) + 1), []

    def activity(rows: Rows) -> Array:
        """In double precision, since wide neurons are nearly alike."""
        return _with_ones(np.exp(np.matmul(*_kernel_factors(centres, rows, spread)))).astype(float)

    for neurons in map(activity, learning):
        gram += neurons @ neurons.T
        targets.append(neurons.sum(axis=1))
    weights = np.linalg.solve(gram, np.transpose(targets)).T
    return np.concatenate([(weights @ activity(rows)).argmax(axis=0) for rows in np.array_split(patterns, classes)])


def pnn(learning: Patterns, patterns: Rows, spread: float) -> Diagnoses:
    """The class whose learning patterns give the largest sum of Gaussian kernels."""
    return _likeliest(np.array([_log_density(own, patterns, spread) for own in learning]), learning, patterns)


def bayes(classes: Sequence[FaultClass], boundary: Boundary, count: int, random: np.random.Generator) -> Classifier:
    """The ceiling. A class's true density is the noise's, averaged over its severities, here at Sobol points."""
    centres = [sobol_patterns(fault, boundary, random) for fault in classes]

    def classify(learning: Patterns, patterns: Rows) -> Diagnoses:
        # The first few points settle most patterns. Only the classes in a close call need them all.
        density = np.array([_log_density(own[: max(256, len(own) // 8)], patterns, NOISE) for own in centres])
        contends = density > density.max(axis=0) - _CLOSE_CALL
        contends &= contends.sum(axis=0) > 1
        for row, own, close in zip(density, centres, contends, strict=True):
            row[close] = _log_density(own, patterns[close], NOISE)
        return _likeliest(density, centres, patterns)

    return classify


def sobol_patterns(fault: FaultClass, boundary: Boundary, random: np.random.Generator) -> Rows:
    """Noise-free patterns that cover a class evenly: the larger it is beside the noise, the more."""
    extents = np.linalg.svd(fault.limits * (1 + fault.two_sided[:, None]), compute_uv=False)
    count = 2 ** int(np.clip(np.ceil(np.log2(2 * np.prod(1 + extents / NOISE))), 7, 13))
    sobol = qmc.Sobol(len(fault.limits), rng=random)
    return (fault.severities(count, boundary, sobol.random) @ fault.limits).astype(np.float32)


def tuned(network: Callable[..., Diagnoses], spreads: Sequence[float], trials: int) -> Builder:
    """Chooses a network's spread on samples of its own, which no repeat sees. `spreads` suit six variables."""

    def build(classes: Sequence[FaultClass], boundary: Boundary, count: int, random: np.random.Generator) -> Classifier:
        variables = classes[0].limits.shape[1]
        tried = [partial(network, spread=spread * (variables / 6) ** 0.5) for spread in spreads]
        scores = np.zeros(len(tried))
        for _ in range(trials):
            learning, validation = (draw(classes, boundary, count, random) for _ in range(2))
            scores += [confusion(classifier, learning, validation).trace() for classifier in tried]
        return tried[scores.argmax()]

    return build


NETWORKS: dict[str, Builder] = {
    "mlp": lambda *_: mlp,
    "rbn": tuned(rbn, RBN_SPREADS, trials=3),
    "pnn": tuned(pnn, PNN_SPREADS, trials=1),
    "bayes": bayes,
}


def confusion(classifier: Classifier, learning: Patterns, validation: Patterns) -> Array:
    """The probability of each diagnosis [true class, diagnosed class]."""
    classes, count, variables = validation.shape
    diagnoses = classifier(learning, validation.reshape(-1, variables)).reshape(classes, count)
    return np.array([np.bincount(row, minlength=classes) for row in diagnoses]) / count


def _log_density(centres: Rows, patterns: Rows, spread: float) -> Rows:
    """The logarithm of the mean Gaussian kernel between each pattern and the centres."""
    left, right = _kernel_factors(patterns, centres, spread)
    mean, step = np.full(len(centres), 1 / len(centres), dtype=np.float32), max(1, _BLOCK // len(centres))
    density = np.empty(len(patterns), dtype=np.float32)
    for start in range(0, len(patterns), step):
        kernel = left[start : start + step] @ right
        density[start : start + step] = np.exp(kernel, out=kernel) @ mean
    with np.errstate(divide="ignore"):
        return np.log(density)


def _likeliest(density: Rows, centres: Iterable[Rows], patterns: Rows) -> Diagnoses:
    diagnoses = density.argmax(axis=0)
    if (far := density.max(axis=0) < -80).any():  # every kernel has underflowed, and the nearest would have won
        diagnoses[far] = np.argmin([KDTree(own).query(patterns[far])[0] for own in centres], axis=0)
    return diagnoses


def _kernel_factors(first: NDArray, second: NDArray, spread: float) -> tuple[NDArray, NDArray]:
    """Two matrices whose product is the exponent of the Gaussian kernel between each pair of rows."""
    first, second = first / spread, second / spread
    left = np.column_stack([first, -0.5 * (first**2).sum(axis=1), np.ones(len(first), dtype=first.dtype)])
    return left, np.vstack([_with_ones(second.T), -0.5 * (second**2).sum(axis=1)])


def _with_ones(rows: NDArray) -> NDArray:
    return np.vstack([rows, np.ones_like(rows[0])])
