"""The places at which models and people report motion."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

type Key = tuple[str, ...]
SECOND_ORDER_COLUMNS = ("scene", "modulation")
NATURAL_COLUMNS = ("dataset", "scene", "probe")
CLIP_COLUMNS = ("clip",)


@dataclass(frozen=True)
class Probes:
    """A suite's questions and their answers. Vectors are (u, v), in pixels a frame."""

    columns: tuple[str, ...]
    keys: tuple[Key, ...]
    """For each probe, its value in each of ``columns``."""
    places: np.ndarray
    """(x, y) in the frames that a model is given, ``(N, 2)``."""
    truth: np.ndarray
    """``(N, 2)``; NaN for a user's clips that come without one."""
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

    def first(self, scenes: int) -> Probes:
        """The probes of the first ``scenes`` scenes, which come before all others."""
        return self.take(np.flatnonzero(np.isin(self.scenes, list(dict.fromkeys(self.scenes))[:scenes])))

    def take(self, rows: np.ndarray) -> Probes:
        """The probes at these positions."""
        people = (None if answers is None else answers[..., rows, :] for answers in (self.observers, self.pooled))
        return Probes(self.columns, tuple(self.keys[row] for row in rows), self.places[rows], self.truth[rows], *people)

    @cached_property
    def groups(self) -> dict[str, np.ndarray]:
        """The probes of each modulation or dataset; of each scene, if there is but one dataset."""
        if self.columns == CLIP_COLUMNS:  # A dataset's clips are named variant/scene.
            return _rows_by([key[0].rpartition("/")[0] or "clips" for key in self.keys])
        column = 1 if self.second_order or len({key[0] for key in self.keys}) == 1 else 0
        return _rows_by([key[column] for key in self.keys])

    @cached_property
    def clips(self) -> dict[Key, np.ndarray]:
        """The probes in each clip, which the first two columns name."""
        return {self.keys[rows[0]][:2]: rows for rows in _rows_by([repr(key[:2]) for key in self.keys]).values()}

    @cached_property
    def scenes(self) -> np.ndarray:
        """Each probe's scene, numbered from 0. Scenes are what the bootstrap resamples."""
        names = [key[0].rpartition("/")[2] if len(key) < 3 else "/".join(key[:2]) for key in self.keys]
        return np.unique(names, return_inverse=True)[1]


def _rows_by(names: list[str]) -> dict[str, np.ndarray]:
    column = np.array(names)
    return {name: np.flatnonzero(column == name) for name in dict.fromkeys(names)}
