"""Short runs of a dataset's frames, for training."""

from bisect import bisect_right
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from multiorder.errors import InputError

if TYPE_CHECKING:
    from generators.dataset import Dataset


class Windows:
    """Every run of ``length`` frames in a dataset, as a map-style dataset that PyTorch's ``DataLoader`` batches.

    Each item is a dictionary of ``scene``, ``variant``, the ``first`` frame's number, ``frames`` and the labels, which
    are shaped as a ``Clip``'s. Only that run's files are read.
    """

    def __init__(self, dataset: "Dataset", length: int) -> None:
        lengths = [dataset.length(scene) for scene in dataset.scenes]
        if not 2 <= length <= max(lengths):
            raise InputError(f"a window has from 2 to {max(lengths)} frames, the longest scene's; not {length}")
        self.dataset, self.length = dataset, length
        self.starts = [0, *accumulate(len(dataset.variants) * max(0, frames - length + 1) for frames in lengths)]

    def __len__(self) -> int:
        return self.starts[-1]

    def __getitem__(self, index: int) -> dict[str, np.ndarray | str | int]:
        index = range(len(self))[index]
        number = bisect_right(self.starts, index) - 1
        first, kind = divmod(index - self.starts[number], len(self.dataset.variants))
        scene, variant = self.dataset.scenes[number], self.dataset.variants[kind]
        return {
            "scene": scene,
            "variant": variant,
            "first": first,
            **self.dataset.run(scene, variant, first, self.length),
        }
