"""How much first-order motion a second-order clip holds, by a linear detector that is told where to look."""

import cv2
import numpy as np

from benchmark.evaluation import metrics
from benchmark.reporting.tables import Table
from benchmark.suites.probed import ProbedSuite
from multiorder.command import progress_bar

SCALES = (2, 8)
"""The sds of the blur before the gradients are taken, in pixels."""
APERTURE = 90
"""The radius around the probe, which holds the carrier and its edge."""
PAIRS = range(5, 10)


def gradient_motion(frames: np.ndarray, place: np.ndarray, scale: float) -> np.ndarray:
    """The least-squares solution of brightness constancy around ``place``: one (u, v)."""
    left, top = np.maximum(place - 2 * APERTURE, 0)
    crops = frames[PAIRS.start : PAIRS.stop + 1, top : place[1] + 2 * APERTURE, left : place[0] + 2 * APERTURE]
    grey = np.stack(
        [cv2.GaussianBlur(cv2.cvtColor(c, cv2.COLOR_RGB2GRAY).astype(np.float32), (0, 0), scale) for c in crops]
    )
    y, x = np.indices(grey.shape[1:])
    inside = np.hypot(x + left - place[0], y + top - place[1]) < APERTURE
    slopes = np.stack([g[:, inside].ravel() for g in np.gradient((grey[1:] + grey[:-1]) / 2, axis=(2, 1))], axis=1)
    return np.asarray(np.linalg.lstsq(slopes, -np.diff(grey, axis=0)[:, inside].ravel(), rcond=None)[0])


def audit(suite: ProbedSuite) -> Table:
    """For each modulation and scale: how often the detector points the carrier's way, and its gain."""
    probes = suite.probes
    found = np.empty((len(SCALES), *probes.truth.shape))
    with progress_bar("Auditing", len(suite.clips)) as advance:
        for clip, members in probes.clips.items():
            frames = suite.frames(clip)
            for row in members:
                found[:, row] = [gradient_motion(frames, probes.places[row], scale) for scale in SCALES]
            advance(1)
    rows = []
    for name, members in probes.groups.items():
        truth, cells = probes.truth[members], [name]
        for vectors in found[:, members]:
            aligned = np.mean(metrics.angular_error(vectors, truth) < 45)
            gain = metrics.Correlations(np.ones(len(truth)), seen=vectors, truth=truth).gain("seen", "truth")
            cells += [f"{aligned:.0%}", f"{gain:z.3f}"]
        rows.append(cells)
    header = ["", *(f"{figure}, σ {scale}" for scale in SCALES for figure in ("within 45°", "gain"))]
    return Table(f"Luminance motion in {suite.name}; chance is 25%, with a gain of 0", header, rows)
