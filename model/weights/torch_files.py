"""Reads the tensors in a file of ``torch.save``, and runs nothing that it names."""

import pickle
import zipfile
from collections import OrderedDict
from io import BufferedReader
from pathlib import Path
from typing import Any

import torch

STORAGES = {
    "FloatStorage": torch.float32,
    "HalfStorage": torch.float16,
    "DoubleStorage": torch.float64,
    "LongStorage": torch.int64,
    "IntStorage": torch.int32,
    "ByteStorage": torch.uint8,
    "BoolStorage": torch.bool,
}


def read(path: Path) -> Any:
    """What the file holds, if that is tensors in plain containers. Otherwise raises ``pickle.UnpicklingError``."""
    if zipfile.is_zipfile(path):
        return torch.load(path, map_location="cpu", weights_only=True)
    with path.open("rb") as file:
        return _Legacy(file, path.stat().st_size).read()


class _Legacy(pickle.Unpickler):
    """The format before torch 1.6, in which RAFT's authors published. torch itself reads that only by running it.

    It is three headers, the contents, the order of their storages, and then each storage after its length.
    """

    def __init__(self, file: BufferedReader, size: int) -> None:
        super().__init__(file)
        self.file, self.room = file, size
        self.storages: dict[str, torch.Tensor] = {}

    def read(self) -> Any:
        *_, contents, order = (self._next() for _ in range(5))
        if set(order) != set(self.storages):
            raise pickle.UnpicklingError("a storage is missing")
        for key in order:
            space = self.storages[key].view(torch.uint8).numpy()
            if self.file.read(8) != len(self.storages[key]).to_bytes(8, "little"):
                raise pickle.UnpicklingError("a storage has the wrong length")
            if self.file.readinto(space) < len(space):
                raise pickle.UnpicklingError("the file is cut short")
        return contents

    def _next(self) -> Any:
        self.memo.clear()
        return self.load()

    def find_class(self, module: str, name: str) -> Any:
        match module, name:
            case "collections", "OrderedDict":
                return OrderedDict
            case "torch._utils", "_rebuild_tensor_v2":
                return lambda storage, offset, shape, strides, *_: torch.as_strided(storage, shape, strides, offset)
            case "torch", _ if name in STORAGES:
                return STORAGES[name]
        raise pickle.UnpicklingError(f"{module}.{name} is not a tensor")

    def persistent_load(self, pid: Any) -> torch.Tensor:
        _, dtype, key, _, count, view = pid
        if key not in self.storages:
            self.room -= count * dtype.itemsize
            if view or self.room < 0:
                raise pickle.UnpicklingError("a storage is not in the file")
            self.storages[key] = torch.empty(count, dtype=dtype)
        return self.storages[key]
