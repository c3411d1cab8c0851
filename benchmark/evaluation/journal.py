"""Keeps an unfinished run's measurements, so that it can go on where it stopped."""

import hashlib
import json
import zlib
from contextlib import suppress
from typing import Any

import numpy as np
import platformdirs

LAYOUT = 2
"""Counts the changes to what a suite records of a clip."""


def digest(frames: np.ndarray) -> int:
    """A checksum of a clip's pixels."""
    return zlib.crc32(np.ascontiguousarray(frames).data)


class Journal:
    """One model's measurements on one suite.

    A user's function may load weights from anywhere, so no hash can vouch for it. An entry counts
    only if the clip's pixels are the same, and the model still answers the test clips as it did.
    """

    def __init__(self, identity: object, behaviour: np.ndarray) -> None:
        name = hashlib.sha256(repr((LAYOUT, identity)).encode()).hexdigest()
        self.path = platformdirs.user_cache_path("multiorder") / "unfinished" / f"{name}.jsonl"
        self.behaviour = behaviour.tolist()
        self.entries: dict[tuple[str, int], Any] = {}
        with suppress(OSError):
            for line in self.path.read_text().splitlines():
                with suppress(ValueError):  # A kill can cut a line short.
                    behaved, clip, pixels, record = json.loads(line)
                    if np.allclose(behaved, behaviour, rtol=0, atol=1e-6):
                        self.entries[clip, pixels] = record

    def add(self, clip: str, pixels: int, record: Any) -> None:
        """Note one measurement. With nowhere to write, scoring still works; it just cannot resume."""
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a") as file:
                file.write("\n" + json.dumps([self.behaviour, clip, pixels, record]))

    def discard(self) -> None:
        """Forget a run that has finished."""
        with suppress(OSError):
            self.path.unlink()
