"""Tuning curves, and the physiologist's analyses of them. Nothing here knows what a unit is made of."""

from collections.abc import Callable, Iterable
from itertools import product

import numpy as np

from benchmark.evaluation.metrics import Correlations
from generators.stimuli.psychophysics import classics
from generators.stimuli.stimulus import Canvas

DIRECTIONS = np.arange(0, 360, 30)
WAVELENGTHS = np.geomspace(5, 64, 8)
"""In pixels of a stimulus that is small enough to reach the network unhalved."""
TEMPORAL_FREQUENCIES = np.geomspace(0.02, 0.25, 8)
SIDE = 96
CRITERION = 1.28
"""The usual difference in Fisher's Z between the two predictions, p = 0.1."""

type Electrode = Callable[[np.ndarray], dict[str, np.ndarray]]
"""From ``uint8`` clips ``(B, T, H, W, 3)`` to each population's responses ``(B, units)``."""


def responses(
    electrode: Electrode,
    variant: str,
    wavelengths: Iterable[float] = WAVELENGTHS,
    frequencies: Iterable[float] = TEMPORAL_FREQUENCIES,
    advance: Callable[[float], None] = lambda amount: None,
) -> dict[str, np.ndarray]:
    """Each population's responses to a variant of ``lab.gabor``: ``(units, wavelength, frequency, direction)``."""
    wavelengths, frequencies, rng, recorded = list(wavelengths), list(frequencies), np.random.default_rng(0), []
    for wavelength, frequency in product(wavelengths, frequencies):
        canvas = Canvas(SIDE, SIDE, 16, (wavelength * frequency,) * 2)
        stimuli = (
            classics.gabor(rng, canvas, size=SIDE / 3, wavelength=wavelength, direction=d) for d in DIRECTIONS.tolist()
        )
        recorded.append(electrode(np.stack([stimulus.variants[variant]() for stimulus in stimuli])))
        advance(1)
    shape = -1, len(wavelengths), len(frequencies), len(DIRECTIONS)
    return {name: np.stack([one[name].T for one in recorded], axis=1).reshape(shape) for name in recorded[0]}


def at_best_frequency(tuning: np.ndarray, *others: np.ndarray) -> list[np.ndarray]:
    """Direction curves ``(units, direction)``, at the frequencies where ``tuning`` varies most."""
    units, flat = np.arange(len(tuning)), (len(tuning), -1, len(DIRECTIONS))
    best = tuning.reshape(flat).std(axis=2).argmax(axis=1)
    return [array.reshape(flat)[units, best] for array in (tuning, *others)]


def pattern_and_component(gabors: np.ndarray, plaids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each unit's partial correlations with the two predictions for a ±30° plaid.

    These are the standard ones; equation 7 as printed has the wrong denominators.
    """
    grating, plaid = (curves[..., None].astype(float) for curves in at_best_frequency(gabors, plaids))
    component = np.roll(grating, 1, axis=1) + np.roll(grating, -1, axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        r = Correlations(np.ones(len(DIRECTIONS)), plaid=plaid, pattern=grating, component=component)
        return r("plaid", "pattern", "component"), r("plaid", "component", "pattern")


def classify(pattern: np.ndarray, component: np.ndarray) -> np.ndarray:
    """``pattern``, ``component`` or ``unclassified``, for each pair of partial correlations."""
    # Where one prediction is perfect, the other has nothing left to explain, and is undefined.
    partials = np.nan_to_num([pattern, component]).clip(-0.999999, 0.999999)
    z_pattern, z_component = np.arctanh(partials) * np.sqrt(len(DIRECTIONS) - 3)
    leads = [z_pattern - np.maximum(z_component, 0) > CRITERION, z_component - np.maximum(z_pattern, 0) > CRITERION]
    return np.select(leads, ["pattern", "component"], "unclassified")


def selectivity(curves: np.ndarray, doubled: bool = False) -> np.ndarray:
    """From 0 for a flat curve to 1. Equation 8 doubles the angle, and so measures orientation."""
    phasors = np.exp((2j if doubled else 1j) * np.radians(DIRECTIONS))
    return np.asarray(np.abs(curves @ phasors) / np.maximum(curves.sum(axis=1), 1e-12))


def spectral_fields(gabors: np.ndarray) -> np.ndarray:
    """``(units, wavelength, frequency)``, in each unit's best direction."""
    return np.asarray(gabors[np.arange(len(gabors)), :, :, at_best_frequency(gabors)[0].argmax(axis=1)])


def slant(fields: np.ndarray) -> np.ndarray:
    """The slope of log temporal on log spatial frequency within the upper half of each field.

    It is 0 for a unit tuned to temporal frequency, and 1 for a unit tuned to speed.
    """
    low, high = (extreme(fields, axis=(1, 2), keepdims=True) for extreme in (np.min, np.max))
    weights = np.maximum(fields - (low + high) / 2, 0) + 1e-12
    weights /= weights.sum(axis=(1, 2), keepdims=True)
    spatial, temporal = (
        axis - (weights * axis).sum(axis=(1, 2), keepdims=True)
        for axis in (-np.log(WAVELENGTHS)[:, None], np.log(TEMPORAL_FREQUENCIES)[None])
    )
    return np.asarray(
        (weights * spatial * temporal).sum(axis=(1, 2)) / ((weights * spatial**2).sum(axis=(1, 2)) + 1e-6)
    )


def peaks_inside(fields: np.ndarray) -> np.ndarray:
    """Whether each field peaks inside the grid. One that is cut off by its edge can look slanted and be no ridge."""
    rows, columns = np.unravel_index(fields.reshape(len(fields), -1).argmax(axis=1), fields.shape[1:])
    return np.asarray((rows % (fields.shape[1] - 1) > 0) & (columns % (fields.shape[2] - 1) > 0))


def ridge_slope(fields: np.ndarray) -> np.ndarray:
    """How the best temporal frequency rises with spatial frequency, over the wavelengths that drive the unit to half.

    It is 1 along a ridge of constant speed. It is NaN unless three such wavelengths each peak inside the grid.
    """
    slopes = []
    for field in fields:
        best, heights = field.argmax(axis=1), field.max(axis=1)
        rows = (heights > (field.min() + field.max()) / 2) & (best % (field.shape[1] - 1) > 0)
        spatial, temporal = -np.log(WAVELENGTHS[rows]), np.log(TEMPORAL_FREQUENCIES[best[rows]])
        slopes.append(np.polyfit(spatial, temporal, 1)[0] if rows.sum() >= 3 else np.nan)
    return np.array(slopes)
