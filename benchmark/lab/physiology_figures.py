"""The figures of the physiological experiments."""

import numpy as np
from matplotlib.figure import Figure

from benchmark.lab import tuning
from benchmark.reporting.figures import PALETTE, literal

CLASS_COLOURS = {"component": PALETTE[0], "pattern": PALETTE[1], "unclassified": "#999999"}


def receptive_fields(velocities: np.ndarray, gabors: np.ndarray, impulses: np.ndarray) -> Figure:
    """Some units in space and in space-time, and every unit's preferred velocity."""
    figure = Figure((10, 3.6), layout="constrained")
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=(2, 1))[0]
    left.suptitle("First-order units: x–y (odd rows), and x–t with time downward")
    grid = left.subplots(4, 8)
    for number, index in enumerate(np.linspace(0, len(gabors) - 1, 16).astype(int)):
        space_time = impulses[index, number % 4][:, None] * gabors[index, len(gabors[index]) // 2]
        for row, picture in enumerate((gabors[index].real, space_time.real)):
            axes, limit = grid[2 * (number // 8) + row, number % 8], np.abs(picture).max()
            axes.imshow(picture, cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto" if row else "equal")
            axes.set(xticks=[], yticks=[])
    polar = right.add_subplot(projection="polar", title="Preferred velocity, px/frame")
    speeds = np.log2(np.maximum(np.linalg.norm(velocities, axis=1), 1 / 8))
    polar.scatter(np.arctan2(velocities[:, 1], velocities[:, 0]), speeds, s=9, color=PALETTE[0])
    polar.set(theta_direction=-1, ylim=(-3, 5))
    polar.set_yticks([-2, 0, 2, 4], ["0.25", "1", "4", "16"])
    return figure


def cells(partials: dict[str, tuple[np.ndarray, np.ndarray]], classes: dict[str, np.ndarray]) -> Figure:
    """Figure 2A, for every population."""
    figure = Figure((2 * len(partials), 2.7), layout="constrained")
    grid = figure.subplots(1, len(partials), sharex=True, sharey=True)
    for axes, (stage, (pattern, component)) in zip(grid, partials.items(), strict=True):
        for kind, colour in CLASS_COLOURS.items():
            chosen = classes[stage] == kind
            axes.scatter(component[chosen], pattern[chosen], s=7, color=colour, label=kind)
        axes.set(title=stage, xlabel="R component", xlim=(-1.05, 1.05), ylim=(-1.05, 1.05))
    grid[0].set_ylabel("R pattern")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    return figure


def spectral(fields: dict[str, np.ndarray], slants: dict[str, np.ndarray]) -> Figure:
    """Each population's unit of median slant, above the slants of all its units."""
    figure = Figure((2 * len(fields), 4), layout="constrained")
    grid = figure.subplots(2, len(fields), sharey="row")
    for (upper, lower), (stage, slant) in zip(grid.T, slants.items(), strict=True):
        typical = fields[stage][np.argsort(slant)[len(slant) // 2]]
        upper.contourf(np.log2(1 / tuning.WAVELENGTHS), np.log2(tuning.TEMPORAL_FREQUENCIES), typical.T, cmap="magma")
        upper.set(title=stage, xlabel="log₂ cycles/px")
        lower.hist(np.clip(slant, -1, 2), np.linspace(-1, 2, 19), density=True, color=PALETTE[0])
        lower.set_xlabel("slant (1: speed)")
    grid[0, 0].set_ylabel("log₂ cycles/frame")
    return figure


def second_order(curves: dict[tuple[str, str, str], np.ndarray]) -> Figure:
    """Figure 5B: each unit's direction selectivity for the two kinds of grating."""
    channels = list(dict.fromkeys(key[1] for key in curves))
    figure = Figure((4 * len(channels), 3.8), layout="constrained")
    for axes, channel in zip(figure.subplots(1, len(channels), squeeze=False)[0], channels, strict=True):
        for number, name in enumerate(dict.fromkeys(key[0] for key in curves if key[1] == channel)):
            x, y = (tuning.selectivity(curves[name, channel, order]) for order in ("luminance", "drift-balanced"))
            axes.scatter(x, y, s=8, alpha=0.7, color=PALETTE[number % len(PALETTE)], label=literal(name))
        axes.set(
            title=f"{channel} channel",
            xlabel="selectivity, luminance",
            ylabel="selectivity, drift-balanced",
            xlim=(0, 1),
            ylim=(0, 1),
        )
        axes.legend(loc="upper left")
    return figure


def tuning_curves(
    shown: dict[str, list[np.ndarray]], classes: dict[str, np.ndarray], curves: dict[tuple[str, str, str], np.ndarray]
) -> Figure:
    """Figures 2A and 5B: mean direction tuning, with each unit turned to its best direction for a luminance grating.

    ``shown`` holds each population's curves for a Gabor and for a plaid.
    """
    panels = {
        f"{stage}, {kind} cells ({chosen.sum()})": {
            "grating": shown[stage][0][chosen],
            "±30° plaid": shown[stage][1][chosen],
        }
        for stage, kind in ((next(iter(shown)), "component"), (list(shown)[-1], "pattern"))
        if (chosen := classes[stage] == kind).any()
    }
    for (name, channel, order), units in curves.items():
        if channel == "higher-order":
            panels.setdefault(f"{literal(name)},\n{channel} channel", {})[order] = units
    figure = Figure((3 * max(1, len(panels)), 3.8), layout="constrained")
    angles = np.radians([*tuning.DIRECTIONS, 360])
    for number, (title, kinds) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(1, len(panels), number, projection="polar")
        turned = (next(iter(kinds.values())).argmax(axis=1)[:, None] + np.arange(len(angles))) % len(tuning.DIRECTIONS)
        for colour, (kind, units) in zip(PALETTE, kinds.items(), strict=False):
            shares = np.take_along_axis(units / np.maximum(units.max(axis=1, keepdims=True), 1e-12), turned, axis=1)
            axes.plot(angles, shares.mean(axis=0), color=colour, label=kind)
            axes.fill_between(angles, *np.percentile(shares, (25, 75), axis=0), color=colour, alpha=0.2, linewidth=0)
        axes.set(ylim=(0, 1), yticks=[0.5, 1], yticklabels=[], xticks=np.radians([0, 90, 180, 270]))
        axes.set_title(title, fontsize=10)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.12), frameon=False, ncols=2, fontsize=8)
    return figure
