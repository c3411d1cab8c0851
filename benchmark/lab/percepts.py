"""What people see in the lab's stimuli, and whether a model sees it too."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from benchmark.adapters import Predict
from generators.stimuli.painter import StimulusSettings
from generators.stimuli.stimulus import Stimulus
from model.inference.window import window

TRIALS = 6


@dataclass(frozen=True)
class Finding:
    """A model's measurement, and whether it agrees with people."""

    value: float
    shared: bool


def _trials(stimuli: str, count: int = TRIALS, **parameters: Any) -> Iterator[Stimulus]:
    return map(StimulusSettings(stimuli=stimuli, split="test", parameters=parameters).draw, range(count))


def read(flow: np.ndarray, place: Any, reach: int = 3) -> complex:
    """The mean flow around (x, y), as u + iv."""
    x, y = np.round(place[:2]).astype(int)
    return complex(*flow[max(0, y - reach) : y + reach + 1, max(0, x - reach) : x + reach + 1].mean(axis=(0, 1)))


def _unit(vectors: Any) -> np.ndarray:
    return np.asarray(vectors / np.maximum(np.abs(vectors), 1e-6))


def _relative(model: Predict, stimuli: str, variant: str, reach: int, **parameters: Any) -> complex:
    """The mean flow at the centre, as a multiple of the physical velocity."""
    ratios = [
        read(model(trial.variants[variant]()), trial.parameters["probe"], reach)
        / complex(*trial.parameters["velocity"])
        for trial in _trials(stimuli, **parameters)
    ]
    return complex(np.mean(ratios))


def reversal(model: Predict, stimuli: str, control: str, variant: str) -> Finding:
    """The gain along the displacement: under −0.1, while that of the plain control is over 0.3."""
    gain = _relative(model, stimuli, variant, 64).real
    return Finding(gain, gain < -0.1 and _relative(model, stimuli, control, 64).real > 0.3)


def _patches(model: Predict, variant: str, coherence: float) -> tuple[np.ndarray, np.ndarray]:
    """The direction seen at each patch and the patch's own, both relative to the global one."""
    seen, own = [], []
    for trial in _trials("gabor-array", coherence=coherence):
        flow, heading = model(trial.variants[variant]()), complex(*trial.parameters["velocity"])
        seen += [read(flow, patch) / heading for patch in trial.parameters["patches"]]
        own += [np.exp(1j * np.radians(patch[2])) / heading for patch in trial.parameters["patches"]]
    return _unit(np.array(seen)), _unit(np.array(own))


def global_motion(model: Predict) -> Finding:
    """The mean angle from the global direction: under 22.5°, half of what unpooled Gabors give."""
    error = float(np.degrees(np.arccos(_patches(model, "gabors", 1)[0].real.clip(-1, 1))).mean())
    return Finding(error, error < 22.5)


def local_plaids(model: Predict) -> Finding:
    """How much more the majority captures stray Gabors than stray plaids, as a cosine: over 0.05."""

    def capture(variant: str) -> float:
        seen, own = _patches(model, variant, 0.7)
        return float((seen.real - own.real)[own.real < 0.999].mean())

    extra = capture("gabors") - capture("plaids")
    return Finding(extra, extra > 0.05)


def diamond(model: Predict, variant: str, coherent: bool) -> Finding:
    """The correlation of direction between adjacent sides over a cycle: coherent is over 0.5."""
    (trial,) = _trials("diamond", 1)
    frames, agreement = trial.variants[variant](), []
    for t in range(7, 37, 4):
        flow = model(frames[window(t, len(frames))])
        sides = _unit(np.array([read(flow, side) for side in trial.parameters["sides"][t]]))
        agreement.append((sides * np.roll(sides, 1).conj()).real.mean())
    index = float(np.mean(agreement))
    return Finding(index, (index > 0.5) == coherent)


def barber_pole(model: Predict) -> Finding:
    """Degrees from the grating's normal towards the long side, which is at 45: over 22.5."""
    angle = float(np.degrees(np.angle(_relative(model, "barber-pole", "barber_pole", 12))))
    return Finding(angle, 22.5 < angle < 67.5)


def low_contrast(model: Predict) -> Finding:
    """The speed seen at 3% contrast over that at 80%: between 0.1 and 0.9."""
    faint, strong = (_relative(model, "gabor", "gabor", 16, contrast=contrast).real for contrast in (0.03, 0.8))
    ratio = faint / strong if strong > 0.01 else 0.0
    return Finding(ratio, 0.1 < ratio < 0.9)


PERCEPTS: dict[str, tuple[str, Callable[[Predict], Finding]]] = {
    "reverse phi": (
        "motion against the displacement",
        partial(reversal, stimuli="reverse-phi", control="phi", variant="reverse_phi"),
    ),
    "missing fundamental": (
        "motion against the displacement",
        partial(reversal, stimuli="missing-fundamental", control="square_wave", variant="missing_fundamental"),
    ),
    "global Gabor motion": ("one velocity", global_motion),
    "plaids for Gabors": ("more local pooling", local_plaids),
    "diamond, whole": ("coherent motion", partial(diamond, variant="whole", coherent=True)),
    "diamond, visible occluders": ("coherent motion", partial(diamond, variant="visible", coherent=True)),
    "diamond, invisible occluders": ("incoherent motion", partial(diamond, variant="invisible", coherent=False)),
    "barber pole": ("motion along the long side", barber_pole),
    "low contrast": ("slower motion", low_contrast),
}
EXAMPLES = {
    "reverse phi": ("reverse-phi", "reverse_phi"),
    "missing fundamental": ("missing-fundamental", "missing_fundamental"),
    "global Gabor motion": ("gabor-array", "gabors"),
    "plaids for Gabors": ("gabor-array", "plaids"),
    "diamond, whole": ("diamond", "whole"),
    "diamond, visible occluders": ("diamond", "visible"),
    "diamond, invisible occluders": ("diamond", "invisible"),
    "barber pole": ("barber-pole", "barber_pole"),
    "low contrast": ("gabor", "gabor"),
}


def example(percept: str) -> tuple[np.ndarray, tuple[int, int], np.ndarray]:
    """A clip of a percept's stimulus, a pixel (x, y) on it, and the physical velocity there."""
    stimuli, variant = EXAMPLES[percept]
    (trial,) = _trials(stimuli, 1, **({"contrast": 0.03} if percept == "low contrast" else {}))
    middle, known = trial.canvas.middle, trial.parameters
    places = known.get("sides", {middle: known.get("patches", [known["probe"]])})[middle]
    x, y = map(round, places[len(places) // 2 + 2 * (len(places) > 9)][:2])
    return trial.variants[variant](), (x, y), trial.flow(middle, middle + 1)[y, x]
