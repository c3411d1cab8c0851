"""``python -m speed.accuracy``: the model card's figures on footage and textbook stimuli, beside the baselines."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import numpy as np
import skimage.data
from typer import Option

from benchmark.adapters import Predict, open_models
from benchmark.lab import textbook
from benchmark.reporting.tables import Table
from benchmark.scoring import score
from multiorder import command

type Measure = Callable[[Predict], str]


def motorcycle(model: Predict) -> float:
    """The endpoint error on scikit-image's stereo pair, whose displacement is 34 px on average."""
    left, right, disparity = skimage.data.stereo_motorcycle()
    flow = model(np.stack([left, right]))
    return float(np.hypot(flow[..., 0] + disparity, flow[..., 1])[np.isfinite(disparity)].mean())


def _error(suite: str, group: str = "") -> Measure:
    def measure(model: Predict) -> str:
        (result,) = score({"model": model}, [suite], check=False)
        return f"{(result.groups[group] if group else result.summary)['epe_gt']:.3f}"

    return measure


def _seen(stimuli: str, variant: str, **parameters: float) -> Measure:
    return lambda model: "{:.0%}, {:.2f}".format(*textbook.seen(model, stimuli, variant, 20, **parameters))


def _gratings(model: Predict) -> str:
    errors = list(textbook.grating_errors(model).values())
    return f"{np.mean(errors):.1f}, {max(errors):.1f}"


STIMULI: dict[str, Measure] = {
    "windowed gratings: degrees, mean and at the worst wavelength": _gratings,
    "static contrast modulation, depth 0.5: within 45°, gain": _seen("contrast-modulated", "static", depth=0.5),
    "dynamic contrast modulation, depth 0.5: within 45°, gain": _seen("contrast-modulated", "dynamic", depth=0.5),
    "drift-balanced Gabor: within 45°, gain": _seen("gabor", "drift_balanced"),
    "reverse phi: within 45°, gain": _seen("reverse-phi", "reverse_phi"),
    "missing fundamental: within 45°, gain": _seen("missing-fundamental", "missing_fundamental"),
    "quiet window: r_gt": lambda model: f"{textbook.quiet_window(model):.2f}",
    "still pictures: px": lambda model: f"{textbook.still(model):.3f}",
}


def main(
    model: Annotated[list[str], Option(help="Any model of benchmark.score.")] = [
        "ours",
        "ours:mt4",
        "ours:fine",
        "dis",
    ],
    footage: Annotated[list[Path], Option(help="A folder of frames and flow, such as Middlebury's.")] = [],
    glass: Annotated[Path | None, Option(help="Non-diffuse scenes, made with --split test.")] = None,
    stimuli: Annotated[bool, Option(help="Show the textbook stimuli too.")] = True,
) -> None:
    """Measure models on real footage, on glass, and on textbook stimuli."""
    measures = {f"{folder.name}: px": _error(str(folder)) for folder in footage}
    measures |= {"motorcycle: px": lambda one: f"{motorcycle(one):.2f}", "kitti-sample: px": _error("kitti-sample")}
    if glass:
        measures["non-diffuse objects: px"] = _error(str(glass), "objects in non-diffuse")
    measures |= STIMULI if stimuli else {}
    with open_models(model) as adapters:
        rows = [[name, *map(measure, adapters)] for name, measure in measures.items()]
    print(Table("Accuracy", ["", *model], rows))


if __name__ == "__main__":
    command.run(main)
