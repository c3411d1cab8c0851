import json

import numpy as np
import pandas as pd
import pytest

import model
from benchmark.adapters.classical import dis
from benchmark.lab import percepts, thresholds, tuning

WAVELENGTH, FREQUENCY = 16, 0.125


def textbook_energy(clips):
    """Adelson and Bergen's unit, pooled over places as a complex cell is, at twelve directions: ``(B, 12)``."""
    t, y, x = np.indices(clips.shape[1:4]) - np.reshape([8, 48, 48], (3, 1, 1, 1))
    angles = np.radians(tuning.DIRECTIONS)[:, None, None, None]
    phase = (x * np.cos(angles) + y * np.sin(angles)) / WAVELENGTH - FREQUENCY * t
    filters = np.exp(2j * np.pi * phase - (x**2 + y**2) / (2 * 8**2) - t**2 / (2 * 4**2))
    places = (np.roll(clips[..., 0] - 128.0, np.multiply(shift, 4) - 6, axis=(2, 3)) for shift in np.ndindex(4, 4))
    return sum(np.abs(seen.reshape(len(clips), -1) @ filters.reshape(12, -1).T) ** 2 for seen in places)


def test_textbook_units_are_component_cells_and_constructed_ones_pattern_cells():
    def electrode(clips):
        energy = textbook_energy(clips)
        # Rust and colleagues' cascade: wide excitation and opponent inhibition, then a threshold and a power.
        drive = np.sqrt(energy) @ np.cos(np.radians(tuning.DIRECTIONS[:, None] - tuning.DIRECTIONS))
        return {"component": energy, "pattern": np.maximum(drive, 0) ** 3}

    gabors, plaids = (tuning.responses(electrode, kind, [WAVELENGTH], [FREQUENCY]) for kind in ("gabor", "plaid"))
    for kind in gabors:
        assert set(tuning.classify(*tuning.pattern_and_component(gabors[kind], plaids[kind]))) == {kind}


def test_slant_is_one_for_speed_tuning_and_zero_for_separable_tuning():
    spatial, temporal = -np.log(tuning.WAVELENGTHS / 18)[:, None], np.log(tuning.TEMPORAL_FREQUENCIES / 0.07)
    fields = np.stack([np.exp(-(spatial**2) - 4 * (temporal - slope * spatial) ** 2) for slope in (0, 1)])
    assert tuning.slant(fields) == pytest.approx([0, 1], abs=0.1)


def test_equation_8_measures_orientation_not_direction():
    both_ways = np.isin(tuning.DIRECTIONS, (30, 210))[None].astype(float)
    assert (tuning.selectivity(both_ways), tuning.selectivity(both_ways, True)) == pytest.approx((0, 1))


@pytest.mark.parametrize("percept", ["reverse phi", "missing fundamental"])
def test_ours_sees_the_reversals(percept):
    assert percepts.PERCEPTS[percept][1](model.load()).shared


def test_a_backward_model_gets_no_credit_for_a_reversal():
    assert not percepts.PERCEPTS["reverse phi"][1](lambda frames: -dis(frames)).shared


@pytest.mark.slow
def test_the_scorecard(cli, tmp_path):
    ran = cli("benchmark.psychophysics --model dis --out lab")
    findings = json.loads((tmp_path / "lab/psychophysics.json").read_text())["models"]["dis"]
    assert list(findings) == list(percepts.PERCEPTS) and findings["diamond, whole"]["shared"]
    assert f"{sum(found['shared'] for found in findings.values())} of 9" in ran.out
    assert (tmp_path / "lab/percepts-1.png").exists()


@pytest.mark.slow
def test_pattern_cells_grow_from_stage_one_to_stage_two(cli, tmp_path):
    assert cli("benchmark.physiology --compare dual-non-diffuse --out lab").status == 0
    stages = json.loads((tmp_path / "lab/physiology.json").read_text())["stages"]
    assert stages["first-order"]["component"] > stages["first-order"]["pattern"] < stages["mt4"]["pattern"]
    assert len(list(tmp_path.glob("lab/*.png"))) == 5


def test_a_threshold_is_interpolated():
    assert thresholds.threshold(np.array([1, 2, 4]), np.array([0.25, 0.5, 1])) == 2.5
    assert thresholds.threshold(np.array([1, 2]), np.array([0.25, 0.3])) is None
    assert thresholds.threshold(np.arange(4), np.array([0.25, 0.7, 0.2, 0.3])) is None


def test_a_vector_far_too_slow_is_not_correct():
    assert [thresholds.judge(gain * 3j, 3j)["correct"] for gain in (0.08, 0.3, 1, -1)] == [0, 1, 1, 0]


def test_a_ridge_is_told_from_a_peak_at_the_grids_edge():
    spatial, temporal = -np.log(tuning.WAVELENGTHS / 18)[:, None], np.log(tuning.TEMPORAL_FREQUENCIES / 0.07)
    fields = np.stack([np.exp(-(spatial**2) / 2 - 4 * (temporal - spatial) ** 2), np.exp(temporal - spatial)])
    assert tuning.peaks_inside(fields).tolist() == [True, False]
    assert tuning.ridge_slope(fields) == pytest.approx([1, np.nan], abs=0.15, nan_ok=True)


def test_a_sweep_is_a_tidy_table(cli, tmp_path):
    line = "benchmark.sweep --stimuli gabor --model dis --trials 3 --set wavelength=48 --out s --vary"
    assert cli(f"{line} contrast=0,7").refused("contrast")
    assert cli(f"{line} contrast=0,1").status == 0
    trials = pd.read_csv(tmp_path / "s/trials.csv").query("variant == 'plaid'")
    assert trials.groupby("contrast").correct.mean().to_dict() == {0: 0, 1: 1} and set(trials.wavelength) == {48}


@pytest.mark.slow
def test_the_material_experiment_from_rendering_to_its_figure(short, cli, tmp_path, monkeypatch):
    from benchmark.lab import material_experiment

    monkeypatch.setattr(material_experiment, "HELD_OUT_SCENES", 1)
    monkeypatch.setattr(material_experiment, "open_suite", lambda name: short(name, 2))
    line = "benchmark.materials --scenes 1 --quality sketch --steps 2 --peer-steps 2 --seeds 2 --out m"
    suites = "--suite second-order-novel --suite second-order-hard"
    run = cli(f"{line} {suites} --arm dual-non-diffuse --arm raft-diffuse")
    assert run.status == 0 and "(raft-pretrained)" in run.out
    arms = json.loads((tmp_path / "m/materials.json").read_text())["arms"].values()
    for main, peer in (arms, [arm["other_suites"]["second-order-hard"] for arm in arms]):
        assert (len(main["r_gt_by_seed"]), len(peer["r_gt_by_seed"])) == (2, 1)
        gap = peer["dual_non_diffuse_minus_this"]["summary"]["r_gt"]
        assert gap == pytest.approx(np.mean(main["r_gt_by_seed"]) - peer["r_gt_by_seed"][0])
    assert (tmp_path / "m/figure-5c.png").exists() and (tmp_path / "m/second-order-hard-figure-5c.png").exists()
    assert not material_experiment.follows_luminance(tmp_path / "m/raft-diffuse-seed0")


def test_figure_6_is_drawn_for_any_footage(footage, cli, tmp_path):
    assert cli("benchmark.channels mine/frames --out a.jpeg").refused("png, pdf, svg")
    assert cli("benchmark.channels mine/frames --noise 20 --out a.svg").status == 0
    assert (tmp_path / "a.svg").read_text().count("<image") == 14
