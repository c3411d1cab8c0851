"""The places at which models and people report motion."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

Key = tuple[str, ...]
SECOND_ORDER_COLUMNS = ("scene", "modulation")
NATURAL_COLUMNS = ("dataset", "scene", "probe")


@dataclass(frozen=True)
class Probes:
    """A suite's questions and their answers. Vectors are (u, v), in pixels a frame."""

    columns: tuple[str, ...]
    keys: tuple[Key, ...]
    """For each probe, its value in each of ``columns``."""
    places: np.ndarray
    """(x, y) in the frames that a model is given, ``(N, 2)``."""
    truth: np.ndarray
    """``(N, 2)``."""
    observers: np.ndarray | None = None
    """``(K, N, 2)``. K is 1 where only the mean was published."""
    pooled: np.ndarray | None = None
    """The mean of all trials, where empty trials make it differ from the mean of the observers."""

    @property
    def second_order(self) -> bool:
        """Whether the summary is a mean over modulations, rather than pooled over all probes."""
        return self.columns == SECOND_ORDER_COLUMNS

    @property
    def human(self) -> np.ndarray | None:
        """The mean observer."""
        return self.observers.mean(axis=0) if self.pooled is None and self.observers is not None else self.pooled

    def first(self, scenes: int) -> "Probes":
        """The probes of the first ``scenes`` scenes, which come before all others."""
        count = int(np.isin(self.scenes, list(dict.fromkeys(self.scenes))[:scenes]).sum())
        people = (None if answers is None else answers[..., :count, :] for answers in (self.observers, self.pooled))
        return Probes(self.columns, self.keys[:count], self.places[:count], self.truth[:count], *people)

    @cached_property
    def groups(self) -> dict[str, np.ndarray]:
        """The probes of each modulation or dataset; of each scene, if there is but one dataset."""
        column = 1 if self.second_order or len({key[0] for key in self.keys}) == 1 else 0
        return _rows_by([key[column] for key in self.keys])

    @cached_property
    def clips(self) -> dict[Key, np.ndarray]:
        """The probes in each clip, which the first two columns name."""
        return {tuple(name.split("/")): rows for name, rows in _rows_by(["/".join(k[:2]) for k in self.keys]).items()}

    @cached_property
    def scenes(self) -> np.ndarray:
        """Each probe's scene, numbered from 0. Scenes are what the bootstrap resamples."""
        names = [key[0] if self.second_order else "/".join(key[:2]) for key in self.keys]
        return np.unique(names, return_inverse=True)[1]


def _rows_by(names: list[str]) -> dict[str, np.ndarray]:
    column = np.array(names)
    return {name: np.flatnonzero(column == name) for name in dict.fromkeys(names)}
