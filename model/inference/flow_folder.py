"""Writes a video's flow, in constant memory."""

from pathlib import Path

import numpy as np

from model.inference.flow_model import FlowModel
from multiorder import atomic
from multiorder.command import progress_bar
from multiorder.media import flow_files
from multiorder.media.colour import caption, colour_flow, colour_key
from multiorder.media.video import Video, video_writer


def predict(model: FlowModel, video: Video, out: Path, max_speed: float | None = None) -> int:
    """Fill the new folder ``out``, and return the number of flow fields."""
    with atomic.new_folder(out) as folder, progress_bar("Flow", 1.3 * (video.length - 1)) as advance:
        fastest, count = 1.0, 0
        for count, flow in enumerate(model.stream(video), start=1):
            (folder / f"frame_{count - 1:04d}.flo").write_bytes(flow_files.encode_flow(flow))
            fastest = max(fastest, float(np.percentile(np.linalg.norm(flow[::8, ::8], axis=2), 98)))
            advance(1)
        # A second pass, since one scale of colour has to serve the whole video.
        fastest = max_speed or fastest
        key = colour_key(len(flow), fastest)
        with video_writer(folder / "flow.mp4", video.rate) as append:
            for frame in range(count):
                colours = colour_flow(flow_files.read_flow(folder / f"frame_{frame:04d}.flo"), fastest)
                append(np.hstack([caption(colours, f"frame {frame}"), key]))
                advance(0.3)
    return count
