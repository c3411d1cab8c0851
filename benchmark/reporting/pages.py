"""What the report and the leaderboard's site share: templates, styles, and tiles of flow."""

import base64

import cv2
import jinja2
import numpy as np

from benchmark.evaluation.evaluator import CEILING, POOLED
from benchmark.reporting import glossary, plots, tables
from benchmark.reporting.figures import PALETTE
from multiorder.media import pictures

TILE = 160
"""The side of a square of the same area as a tile, in pixels."""


def environment(*packages: str) -> jinja2.Environment:
    """Finds the templates of these ``packages``, and the shared ones. It escapes all that it is given."""
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader(package) for package in (*packages, "benchmark.reporting")])
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    pages.globals |= {"tables": tables, "cell": tables.cell, "CEILING": CEILING, "POOLED": POOLED}
    pages.globals |= {
        "METRICS": glossary.METRICS,
        "REFERENCES": glossary.REFERENCES,
        "SIDE": plots.SIDE,
        "PALETTE": PALETTE,
    }
    pages.tests["has_intervals"] = tables.has_intervals
    return pages


def tile(picture: np.ndarray) -> np.ndarray:
    """A frame or a field of flow, reduced."""
    scale = TILE / np.sqrt(picture.shape[0] * picture.shape[1])
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def embed(picture: np.ndarray | bytes) -> str:
    """A picture, or a PNG file's bytes, as a data URI."""
    data = picture if isinstance(picture, bytes) else pictures.encode_png(picture)
    return "data:image/png;base64," + base64.b64encode(data).decode()
