"""A model's flow on one scene in the seven modulations, which a maintainer's run keeps for the model's page."""

from functools import cache
from pathlib import Path

import numpy as np

from benchmark.adapters import open_model
from benchmark.data.originals import FRAMES
from benchmark.data.probes import Key
from benchmark.reporting.pages import tile
from benchmark.suites import open_suite
from benchmark.suites.probed import ProbedSuite
from leaderboard.entry import Entry
from multiorder import atomic
from multiorder.media import pictures
from multiorder.media.clips import middle_frame
from multiorder.media.colour import colour_flow, colour_key

FASTEST = 12
"""The speed of full colour, in pixels a frame."""


@cache
def _scene() -> tuple[ProbedSuite, list[Key]]:
    suite = open_suite("second-order-synthetic")
    assert isinstance(suite, ProbedSuite)
    return suite, suite.clips[: len(suite.probes.groups)]


def path(entry: Entry, folder: Path) -> Path:
    """Where the model's tiles are kept, side by side in one picture."""
    return folder / "flows" / f"{entry.slug}.png"


def store(entry: Entry, model: str, folder: Path) -> None:
    """Run ``model`` on the scene."""
    suite, clips = _scene()
    with open_model(model) as adapter:
        strip = np.hstack([colour_flow(tile(adapter(suite.frames(clip))), FASTEST) for clip in clips])
    with atomic.replacing(path(entry, folder)) as scratch:
        scratch.write_bytes(pictures.encode_png(strip | 7))  # Five bits, which halve the file.


def shared() -> dict[str, np.ndarray]:
    """The pictures that every page sets beside its model's: each modulation's frame, the truth, and the key."""
    suite, clips = _scene()
    frames = {clip[1]: suite.frames(clip)[middle_frame(FRAMES)] for clip in clips}
    truth = colour_flow(tile(suite.true_flow(clips[0], frames["noise"].shape[:2])), FASTEST)
    return {name: tile(frame) for name, frame in frames.items()} | {"truth": truth, "key": colour_key(96, FASTEST)}
