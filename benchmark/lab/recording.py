"""The physiological experiments on a V1-MT model."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch

import model
from benchmark.lab import physiology_figures, tuning
from benchmark.reporting import figures
from benchmark.reporting.tables import Table
from model.inference.v1mt_model import V1MTModel
from model.network.integration import firing_rates
from multiorder import atomic
from multiorder.command import progress_bar
from multiorder.errors import InputError

COARSE_WAVELENGTHS, COARSE_FREQUENCIES = (24, 40, 64), (0.05, 0.1, 0.2)
"""For second-order gratings, which need room for their noise."""
PUBLISHED = {
    "receptive_fields": "V1-like, and spread over directions and speeds",
    "cells": "component cells lead in Stage I; pattern and unclassified cells grow in Stage II",
    "slant": "spectral fields are slanted, so tuned to speed, in Stage II only",
    "second_order": "the higher-order channel is tuned to second order, more so after non-diffuse training",
}


def open_v1mt(name: str, device: str | None = None) -> V1MTModel:
    """A model whose motion-energy units can be recorded."""
    loaded = model.load(name, device)
    if not isinstance(loaded, V1MTModel) or not loaded.network.architecture.motion_energy:
        raise InputError(f"{name} has no motion-energy units to record; physiology needs a V1-MT model")
    return loaded


def electrode(subject: V1MTModel) -> tuning.Electrode:
    """Records every population, averaged over the central half of the stimulus."""

    @torch.inference_mode()
    def record(clips: np.ndarray) -> dict[str, np.ndarray]:
        response = subject.network.respond(torch.from_numpy(clips).to(subject.device).permute(0, 1, 4, 2, 3) / 255)
        channels, states = response.units, response.states
        # The channels' units are stored as square roots, and an electrode sees their energy.
        populations = {name: units**2 for name, units in channels.items()}
        populations |= {f"mt{number}": firing_rates(state) for number, state in enumerate(states) if number}
        margin = states[0].shape[-1] // 4
        return {
            name: units[..., margin:-margin, margin:-margin].mean((2, 3)).cpu().numpy()
            for name, units in populations.items()
        }

    return record


@torch.inference_mode()
def receptive_fields(subject: V1MTModel) -> dict[str, np.ndarray]:
    """The first-order units' filters, and their preferred velocities in the network's pixels."""
    banks: Any = subject.network.get_submodule("channels.first-order.energy.levels")
    return {
        "velocities": torch.cat([bank.preferred_velocity() * 2**level for level, bank in enumerate(banks)])
        .cpu()
        .numpy(),
        "gabors": torch.cat([bank.gabors() for bank in banks]).cpu().numpy(),
        "impulses": torch.cat([bank.impulse_responses() for bank in banks]).cpu().numpy(),
    }


def run(name: str, compared: list[str], out: Path, format_: str = "png", device: str | None = None) -> list[Table]:
    """Fill the new folder ``out`` with ``physiology.json`` and a figure for each experiment."""
    subject, others = open_v1mt(name, device), {other: open_v1mt(other, device) for other in compared}
    coarse = len(COARSE_WAVELENGTHS) * len(COARSE_FREQUENCIES)
    total = 2 * (tuning.WAVELENGTHS.size * tuning.TEMPORAL_FREQUENCIES.size + coarse * len(others))
    with atomic.new_folder(out) as folder, progress_bar("Recording", total) as advance:
        gabors, plaids = (tuning.responses(electrode(subject), kind, advance=advance) for kind in ("gabor", "plaid"))
        partials = {stage: tuning.pattern_and_component(gabors[stage], plaids[stage]) for stage in gabors}
        classes = {stage: tuning.classify(*pair) for stage, pair in partials.items()}
        fields = {stage: tuning.spectral_fields(responses) for stage, responses in gabors.items()}
        slants = {stage: tuning.slant(field) for stage, field in fields.items()}
        curves = {
            (other, channel, order): tuning.at_best_frequency(responses)[0]
            for other, trained in others.items()
            for order, kind in (("luminance", "gabor"), ("drift-balanced", "drift_balanced"))
            for channel, responses in tuning.responses(
                electrode(trained), kind, COARSE_WAVELENGTHS, COARSE_FREQUENCIES, advance
            ).items()
            if channel.endswith("order")
        }
        filters = receptive_fields(subject)
        speeds = np.linalg.norm(filters["velocities"], axis=1)
        stages = {
            stage: {kind: float(np.mean(classes[stage] == kind)) for kind in ("component", "pattern", "unclassified")}
            | {
                "median_slant": float(np.median(slants[stage])),
                "peak_inside": float(tuning.peaks_inside(fields[stage]).mean()),
            }
            | {"speed_ridges": float(np.mean(tuning.ridge_slope(fields[stage]) > 0.5))}
            for stage in gabors
        }
        second_order = [
            dict(zip(("model", "channel", "grating"), key, strict=True))
            | {
                "direction": float(tuning.selectivity(curve).mean()),
                "orientation": float(tuning.selectivity(curve, True).mean()),
            }
            for key, curve in curves.items()
        ]
        record = {
            "format": 1,
            "model": name,
            "published": PUBLISHED,
            "preferred_velocities": filters["velocities"].round(3).tolist(),
            "stages": stages,
            "second_order_selectivity": second_order,
        }
        atomic.write_text(folder / "physiology.json", json.dumps(record, indent=1))
        figures.save(physiology_figures.receptive_fields(**filters), folder / f"receptive-fields.{format_}")
        figures.save(physiology_figures.cells(partials, classes), folder / f"cells.{format_}")
        figures.save(physiology_figures.spectral(fields, slants), folder / f"spectral.{format_}")
        shown = {stage: tuning.at_best_frequency(gabors[stage], plaids[stage]) for stage in gabors}
        figures.save(physiology_figures.tuning_curves(shown, classes, curves), folder / f"tuning.{format_}")
        if curves:
            figures.save(physiology_figures.second_order(curves), folder / f"second-order.{format_}")

    def text(row: dict[str, Any]) -> list[str]:
        return [f"{value:z.3f}" if isinstance(value, float) else value for value in row.values()]

    spread = [[f"{speed:.2f}" for speed in np.percentile(speeds, (5, 50, 95))]]
    return [
        Table(
            f"Preferred speeds of {name}. Published: {PUBLISHED['receptive_fields']}", ["5%", "median", "95%"], spread
        ),
        Table(
            f"Cells. Published: {PUBLISHED['cells']};\n{PUBLISHED['slant']}",
            [
                "",
                "component",
                "pattern",
                "unclassified",
                "median slant",
                "peak inside the grid",
                "ridges along a speed",
            ],
            [[stage, *text(row)] for stage, row in stages.items()],
        ),
        Table(
            f"Mean selectivity. Published: {PUBLISHED['second_order']}",
            ["model", "channel", "grating", "direction", "orientation (equation 8)"],
            [text(row) for row in second_order],
        ),
    ]
