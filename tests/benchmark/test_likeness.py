"""The suite human-likeness, against the experiments' published tables and against constructed observers."""

import numpy as np
import pytest
import torch

import model
from benchmark.adapters.classical import CLASSICAL
from benchmark.lab.percepts import read
from benchmark.likeness import contrast_speed
from benchmark.scoring import score
from benchmark.suites import open_suite
from benchmark.suites.likeness import EVERYONE, EXPERIMENTS, resampled_people
from generators.stimuli.painter import StimulusSettings
from model.inference.observer import Mechanisms, signals

PUBLISHED = {
    "contrast-speed": np.log([[1.88, 1.78, 1.67, 1.57, 1.45, 1.3], [1.72, 1.53, 1.43, 1.38, 1.25, 1.11]]).ravel(),
    "surround-suppression": [0.54, 0.6, 0.84, 0.99, 0.98, 1, 0.99, 0.45, 0.4, 0.44, 0.73, 0.84, 0.87, 0.93],
    "double-drift": [47.85],
    "carrier-envelope": [0.43, 0.37, 0.39, 0.54, 0.55, 0.68, 0.72, 0.78],
}


@pytest.fixture(scope="module")
def suite():
    return open_suite("human-likeness")


@pytest.mark.download
@pytest.mark.parametrize("name", PUBLISHED)
def test_the_observers_files_give_the_known_means(name):
    (people,) = resampled_people(EXPERIMENTS[name], EVERYONE, resample=False)
    assert people[: len(PUBLISHED[name])] == pytest.approx(PUBLISHED[name], abs=0.02)


@pytest.mark.download
def test_an_instrument_scores_zero_at_any_gain_and_the_mean_observer_one(suite):
    for gain in (0, 0.5, 1):
        scores = suite.evaluate(gain * suite.probes.truth).scores()
        assert [group["likeness"] for group in scores.groups.values()] == pytest.approx([0] * 4, abs=1e-9)
    assert suite.references["mean observer"].summary["likeness"] == 1
    assert 0.7 < suite.references["human ceiling"].summary["likeness"] < 1


def test_a_gain_that_grows_with_contrast_gives_its_own_matches():
    experiment = EXPERIMENTS["contrast-speed"]
    vectors = np.array([np.multiply(clip.truth, float(clip.name.split()[1]) ** 0.2) for clip in experiment.clips()])
    expected = [0.2 * np.log(reference / test) for reference, test in contrast_speed.PAIRS]
    assert experiment.predict(vectors, None)[0] == pytest.approx(np.repeat(expected, 6))


@pytest.mark.download
def test_a_fitted_model_is_scored_on_the_other_observers(suite):
    vectors = suite.probes.truth + np.random.default_rng(0).normal(0, 0.3, suite.probes.truth.shape)
    plain, fitted = (suite.evaluate(vectors, kind).scores().summary for kind in (False, True))
    assert fitted["likeness"] == plain["likeness_held_out"] != plain["likeness"]


@pytest.mark.parametrize(("name", "error"), [("slow-prior", 0.02), ("ffv1mt", 0.3)])
@pytest.mark.parametrize(("u", "v"), [(1, 0), (0, -1), (-4, 3)])
def test_the_baselines_follow_a_pan(name, error, u, v, pan):
    assert np.median(CLASSICAL[name](pan(u, v, height=192, width=192)), axis=(0, 1)) == pytest.approx(
        (u, v), abs=error * np.hypot(u, v)
    )


@pytest.mark.parametrize("name", ["slow-prior", "observer"])
def test_faint_motion_looks_slower_and_the_same_every_time(name, pan):
    predict, frames = CLASSICAL.get(name) or model.load(name), np.full((16, 192, 192, 3), 128.0)
    frames[:, 72:120, 72:120] = pan(2, 0, height=48, width=48)
    faint = (128 + 0.013 * (frames - 128)).round().astype(np.uint8)
    assert 0 < predict(faint)[96, 96, 0] < 0.9 * predict(frames.astype(np.uint8))[96, 96, 0]
    assert (predict(faint) == predict(faint)).all()


def test_flicker_slows_a_lone_patch_more_than_one_in_company():
    t, y, x = np.indices((16, 192, 384))
    drift, flicker = 0.1 * np.sin(2 * np.pi * (x - t) / 24), 0.15 * np.sin(2 * np.pi * y / 24) * (-1) ** t
    flow = torch.tensor([1.0, 0])[None, :, None, None].expand(1, 2, 192, 384)

    def gain(pattern, centres):
        patches = sum(np.exp(-((x - centre) ** 2 + (y - 96) ** 2) / (2 * 12**2)) for centre in centres)
        clips = torch.from_numpy(0.5 + patches * pattern).float()[None, :, None].expand(-1, -1, 3, -1, -1)
        return Mechanisms.shipped().gain(signals(clips, flow))[0, 0, 12, 24].item()

    row = range(0, 385, 96)
    assert 2 * gain(drift + flicker, [192]) < gain(drift + flicker, row) < gain(drift, row)
    assert gain(drift, row) == pytest.approx(gain(drift, [192]), abs=0.02)


def test_the_flicker_that_carries_second_order_motion_does_not_mask_it():
    trial = StimulusSettings(stimuli="contrast-modulated", split="test").draw(0)
    frames, probe = trial.variants["dynamic"](), trial.parameters["probe"]
    seen, measured = (abs(read(model.load(name)(frames), probe, 16)) for name in ("observer", "ours"))
    assert seen > 0.7 * measured > 1


@pytest.mark.slow
@pytest.mark.download
def test_the_observer_errs_as_people_do_and_dis_does_not(suite):
    observer, dis = score(["observer", "dis"], [suite])
    assert 0 < len(observer.provenance.fitted) <= 4 and not dis.provenance.fitted
    assert observer.groups["contrast-speed"]["likeness"] > max(0.7, dis.groups["contrast-speed"]["likeness"])
    assert observer.summary["likeness"] > max(0.6, 2 * dis.summary["likeness"])
