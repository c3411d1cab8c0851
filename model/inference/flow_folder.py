"""Writes a video's flow, in constant memory."""

from collections.abc import Iterator
from itertools import repeat
from pathlib import Path

import cv2
import numpy as np

from model.inference.flow_model import FlowModel
from model.inference.v1mt_model import GatedModel
from multiorder import atomic
from multiorder.command import progress_bar
from multiorder.errors import InputError
from multiorder.media import flow_files, pictures
from multiorder.media.colour import caption, colour_flow, colour_key, heat_map
from multiorder.media.container import video_writer
from multiorder.media.levels import as_bytes
from multiorder.media.video import Video

WIDEST_PANEL = 960
"""Pixels. Wider footage is reduced in flow.mp4, though not in the .flo files."""


def predict(model: FlowModel, video: Video, out: Path, max_speed: float | None = None, gate: bool = False) -> int:
    """Write the flow along a video.

    Args:
        model: From ``model.load``.
        video: The footage.
        out: A new folder, for a ``.flo`` of each pair of frames, and ``flow.mp4``.
        max_speed: The speed of full colour in the video, in pixels a frame; by default it fits the flow.
        gate: Whether to write the gate's maps too, as ``gate/*.png`` from 0 to 255.

    Returns:
        The number of flow fields.
    """
    fields: Iterator[tuple[np.ndarray, np.ndarray | None]]
    if not gate:
        fields = zip(model.stream(video), repeat(None))
    elif isinstance(model, GatedModel):
        fields = model.stream_with_gate(video)
    else:
        raise InputError("--gate needs a model with a gate, such as ours")
    with atomic.new_folder(out) as folder, progress_bar("Flow", 1.2 * (video.length - 1)) as advance:
        fastest, count = 1.0, 0
        for count, (flow, opening) in enumerate(fields, start=1):
            (folder / f"frame_{count - 1:04d}.flo").write_bytes(flow_files.encode_flow(flow))
            if opening is not None:
                (folder / "gate").mkdir(exist_ok=True)
                (folder / f"gate/frame_{count - 1:04d}.png").write_bytes(pictures.encode_png(as_bytes(opening)))
            fastest = max(fastest, float(np.percentile(np.linalg.norm(flow[::8, ::8], axis=2), 98)))
            advance(1)
        # A second pass, since one scale of colour has to serve the whole video.
        with video_writer(folder / "flow.mp4", video.rate) as append:
            for t, frame in zip(range(count), video, strict=False):
                append(_panels(folder, t, as_bytes(frame), max_speed or fastest))
                advance(0.2)
    return count


def _panels(folder: Path, t: int, frame: np.ndarray, fastest: float) -> np.ndarray:
    """The footage, its flow, the gate's map if there is one, and the key."""
    scale = min(1, WIDEST_PANEL / frame.shape[1])

    def fit(picture: np.ndarray) -> np.ndarray:
        return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

    panels = {
        f"frame {t}": fit(frame),
        "flow": colour_flow(fit(flow_files.read_flow(folder / f"frame_{t:04d}.flo")), fastest),
    }
    if (gate := folder / f"gate/frame_{t:04d}.png").exists():
        panels["gate: bright where luminance misleads"] = heat_map(fit(pictures.read_mask(gate)) / 255)
    return np.hstack(
        [*(caption(panel, name) for name, panel in panels.items()), colour_key(len(panels["flow"]), fastest)]
    )
