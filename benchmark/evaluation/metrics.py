"""How well predicted vectors agree with people's and with the truth.

Vectors are ``(..., N, 2)`` and weights ``(..., N)``. Leading axes broadcast, so one call scores
every bootstrap resample. An undefined metric is NaN.
"""

from dataclasses import dataclass

import numpy as np

type Metrics = dict[str, np.ndarray]
"""Each metric's values, by its name."""
TINY = 1e-9


def mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted mean over probes."""
    return np.asarray(np.einsum("...n,...n->...", values, weights) / weights.sum(axis=-1))


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The inner products of vectors ``(..., C)``."""
    return np.asarray(sum(a[..., c] * b[..., c] for c in range(a.shape[-1])))


@dataclass(frozen=True)
class Moments:
    """The mean ``(..., C)`` of a series of vectors, and their mean squared length."""

    mean: np.ndarray
    power: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray, weights: np.ndarray) -> Moments:
        """The moments of ``(..., N, C)`` over the probes."""
        means = np.stack([mean(vectors[..., c], weights) for c in range(vectors.shape[-1])], axis=-1)
        return cls(means, mean(dot(vectors, vectors), weights))

    def covariance(self, other: Moments, product: np.ndarray) -> np.ndarray:
        """The covariance over vectors and components together, given the mean inner ``product``."""
        return np.asarray(product / self.mean.shape[-1] - self.mean.mean(axis=-1) * other.mean.mean(axis=-1))

    @property
    def spread(self) -> np.ndarray:
        """The standard deviation. It is NaN for one vector given everywhere, although its u differs from its v."""
        varies = self.power - dot(self.mean, self.mean) > TINY * self.power
        return np.asarray(np.sqrt(np.where(varies, self.covariance(self, self.power), np.nan)))


def pearson(a: Moments, b: Moments, product: np.ndarray) -> np.ndarray:
    """Pearson's r with u and v concatenated, from two series' moments and their mean inner ``product``."""
    return np.asarray(np.clip(a.covariance(b, product) / (a.spread * b.spread), -1, 1))


def gain(truth: Moments, product: np.ndarray) -> np.ndarray:
    """The multiple of the truth that best fits a prediction, from their mean inner ``product``."""
    return np.asarray(product / truth.power)


class Correlations:
    """Pearson's r between named series ``(..., N, C)``, with u and v concatenated."""

    def __init__(self, weights: np.ndarray, **series: np.ndarray) -> None:
        self.weights, self.series = weights, series
        self.moments = {name: Moments.of(values, weights) for name, values in series.items()}
        self.known: dict[frozenset[str], np.ndarray] = {}

    def __call__(self, a: str, b: str, *held: str) -> np.ndarray:
        """r of ``a`` and ``b``; with series ``held``, the partial correlation of equation 9."""
        if held:
            ab, ac, bc = (self(*pair, *held[1:]) for pair in ((a, b), (a, held[0]), (b, held[0])))
            unexplained = np.where(np.minimum(1 - ac**2, 1 - bc**2) > TINY, (1 - ac**2) * (1 - bc**2), np.nan)
            return np.asarray((ab - ac * bc) / np.sqrt(unexplained))
        if (pair := frozenset((a, b))) not in self.known:
            self.known[pair] = pearson(self.moments[a], self.moments[b], self._product(a, b))
        return self.known[pair]

    def gain(self, prediction: str, truth: str) -> np.ndarray:
        """The gain of one series on another."""
        return gain(self.moments[truth], self._product(prediction, truth))

    def _product(self, a: str, b: str) -> np.ndarray:
        return mean(dot(self.series[a], self.series[b]), self.weights)


def speed(vectors: np.ndarray) -> np.ndarray:
    """Vector lengths."""
    return np.asarray(np.sqrt(vectors[..., 0] ** 2 + vectors[..., 1] ** 2))


def compressed(truth: np.ndarray) -> np.ndarray:
    """The truth at the square root of its speed, which is much how observers report it."""
    return np.asarray(truth / np.sqrt(np.maximum(speed(truth), TINY))[..., None])


def turn(vectors: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The signed angle from ``reference`` to ``vectors``, in radians."""
    (u, v), (x, y) = np.moveaxis(vectors, -1, 0), np.moveaxis(reference, -1, 0)
    return np.asarray(np.arctan2(x * v - y * u, x * u + y * v))


def angular_error(vectors: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """In degrees. A vector of no length has no direction, and scores chance."""
    return np.where(speed(vectors) * speed(reference) == 0, 90, np.degrees(np.abs(turn(vectors, reference))))


def compute(model: np.ndarray, truth: np.ndarray, human: np.ndarray | None, weights: np.ndarray) -> Metrics:
    """Every metric of ``model``, by name. Those against people are left out where ``human`` is ``None``.

    Args:
        model: Predicted vectors ``(N, 2)``, in pixels a frame.
        truth: The true vectors.
        human: The mean observer's.
        weights: How often each probe counts, ``(..., N)``.
    """
    vectors = {"model": model, "gt": truth} | ({} if human is None else {"human": human})
    heading = np.arctan2(truth[..., 1], truth[..., 0]) % (2 * np.pi)
    with np.errstate(invalid="ignore", divide="ignore"):
        r = Correlations(weights, **vectors, compressed=compressed(truth))
        r_speed = Correlations(weights, **{name: speed(v)[..., None] for name, v in vectors.items()})
        # As the paper has it: unwrapped to within π of the truth, which even noise then follows.
        r_direction = Correlations(weights, **{n: (heading + turn(v, truth))[..., None] for n, v in vectors.items()})
        result = {"gain": r.gain("model", "gt")}
        undefined_if_constant = 0 * r.moments["model"].spread
        for other in list(vectors)[1:]:
            result[f"r_{other}"] = r("model", other)
            result[f"epe_{other}"] = mean(speed(model - vectors[other]), weights)
            result[f"r_spd_{other}"] = r_speed("model", other)
            result[f"r_dir_{other}"] = r_direction("model", other) + undefined_if_constant
            result[f"angle_{other}"] = mean(angular_error(model, vectors[other]), weights)
        if human is not None:
            result["partial_r"] = r("model", "human", "gt")
            result["partial_r_both"] = r("model", "human", "gt", "compressed")
            result["partial_r_spd"] = r_speed("model", "human", "gt")
            result["partial_r_dir"] = r_direction("model", "human", "gt") + undefined_if_constant
    return result
