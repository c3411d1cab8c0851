"""The paper's figure 6: what the higher-order channel adds, on any footage."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import model
from benchmark.adapters.classical import dis
from benchmark.evaluation.metrics import speed
from benchmark.reporting.figures import literal
from model.inference.flow_model import as_array
from model.inference.v1mt_model import GatedModel
from model.segmentation.mask_folder import PALETTE
from model.segmentation.segmenter import Segmenter
from multiorder.media.clips import middle_frame
from multiorder.media.colour import colour_flow, heat_map
from multiorder.media.levels import as_bytes
from multiorder.media.video import Video


def draw(sources: Sequence[Path], noise: float = 0, objects: int = 1, device: str | None = None) -> Figure:
    """A row for the middle of each video, and another under Gaussian ``noise`` of that sd, if it is not zero."""
    rows = []
    for source in sources:
        frames = as_bytes(Video(source).middle())
        rows.append((source.name, frames))
        if noise:
            noisy = frames + noise * np.random.default_rng(0).standard_normal(frames.shape, np.float32)
            rows.append((f"with noise of sd {noise:g}", noisy.clip(0, 255).astype(np.uint8)))
    ours, first_order = model.load("ours", device), model.load("first-order", device)
    assert isinstance(ours, GatedModel)
    segment = Segmenter(ours, objects)
    aspects = [frames.shape[1] / frames.shape[2] for _, frames in rows]
    figure = Figure((12, 0.4 + 1.65 * sum(aspects)), layout="constrained")
    grid = figure.subplots(len(rows), 7, squeeze=False, height_ratios=aspects, subplot_kw={"xticks": [], "yticks": []})
    for number, (row, (name, frames)) in enumerate(zip(grid, rows, strict=True)):
        frame, labels, both = (
            frames[middle_frame(len(frames))],
            segment(frames),
            as_array(ours.record(frames).flows["mt4"]),
        )
        flows = {
            "first-order channel": first_order(frames),
            "both channels": both,
            "ours": ours(frames),
            "DIS": dis(frames),
        }
        fastest = max(1.0, float(np.percentile(speed(both), 99)))
        panels = {"frame": frame, **{title: colour_flow(flow, fastest) for title, flow in flows.items()}}
        panels["gate"] = heat_map(ours.gate(frames))
        panels["mask"] = np.where(labels[..., None], frame // 2 + PALETTE[labels] // 2, frame)
        for axes, (title, picture) in zip(row, panels.items(), strict=True):
            axes.imshow(picture)
            axes.set_title("" if number else title, fontsize=10)
        row[0].set_ylabel(literal(name), fontsize=8)
    return figure
