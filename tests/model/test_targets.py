"""What the model card claims of ours."""

from itertools import islice

import numpy as np
import pytest

import model
from benchmark.data import store
from benchmark.lab import textbook
from benchmark.lab.percepts import read
from benchmark.scoring import score
from generators.stimuli.painter import StimulusSettings
from speed.accuracy import motorcycle

pytestmark = pytest.mark.slow
MIDDLEBURY = store.folder().absolute() / "middlebury"
AUTHORS_CLIP = store.folder().absolute() / store.AUTHORS / "demo/test-stimuli/first-order/mario_reversephi"


@pytest.fixture(scope="module")
def ours():
    return model.load("ours", "cpu")


@pytest.mark.skipif(not MIDDLEBURY.exists(), reason="needs Middlebury's pairs in MULTIORDER_DATA/middlebury")
def test_middlebury():
    own, dis = (result.summary["epe_gt"] for result in score(["ours", "dis"], [str(MIDDLEBURY)]))
    assert own < 0.25 and dis == pytest.approx(0.4, abs=0.02)


def test_a_stereo_pair(ours):
    from benchmark.adapters.classical import dis

    assert motorcycle(ours) < motorcycle(dis)


@pytest.mark.download
def test_kitti():
    own, dis = (result.summary["epe_gt"] for result in score(["ours", "dis"], ["kitti-sample"]))
    assert own < dis


def test_windowed_gratings(ours):
    assert np.mean(list(textbook.grating_errors(ours, trials=2).values())) < 4


@pytest.mark.parametrize("variant", ["static", "dynamic"])
def test_contrast_modulated_noise(ours, variant):
    share, gain = textbook.seen(ours, "contrast-modulated", variant, 10, depth=0.5)
    assert share >= 0.9 and gain > 0.3


@pytest.mark.parametrize("stimuli", ["reverse-phi", "missing-fundamental"])
def test_reversed_motion_is_not_taken_for_fast_motion(ours, stimuli):
    assert -1.2 < textbook.seen(ours, stimuli, stimuli.replace("-", "_"), 10)[1] < -0.1


def reverse_phi_gains(ours, size, step):
    settings = StimulusSettings(stimuli="reverse-phi", split="test", speed=(step, step), parameters={"size": size})
    for trial in map(settings.draw, range(3)):
        seen = read(ours(trial.variants["reverse_phi"]()), trial.parameters["probe"], 16)
        yield seen / complex(*trial.parameters["velocity"])


@pytest.mark.parametrize(
    ("size", "step"), [(16, 6), (12, 9), pytest.param(8, 3, marks=pytest.mark.xfail(reason="a stated limit")), (5, 4)]
)
def test_reverse_phi_is_reversed_at_its_own_speed_in_every_trial(ours, size, step):
    assert all(abs(gain + 1) < 0.7 for gain in reverse_phi_gains(ours, size, step))


def test_reverse_phi_is_reversed_in_small_steps_too(ours):
    assert all(abs(gain.imag) < -gain.real for gain in reverse_phi_gains(ours, 8, 3))


@pytest.fixture(scope="module")
def bottom_row(ours):
    """Its u and v over one cycle of the colours of the authors' reverse-phi clip."""
    if not AUTHORS_CLIP.exists():
        pytest.skip("needs the authors' repository in MULTIORDER_DATA")
    return np.array([flow[385:465, 90:620].mean(axis=(0, 1)) for flow in islice(ours.stream(AUTHORS_CLIP), 7, 17)]).T


def test_the_authors_bottom_row_goes_left_over_a_cycle(bottom_row):
    u, v = bottom_row.mean(axis=1)
    assert abs(v) < -u


def test_the_authors_bottom_row_goes_left_in_every_field(bottom_row):
    assert bottom_row[0].max() < 0


def test_a_grating_in_a_slot_is_not_taken_for_fast_motion(ours):
    settings = StimulusSettings(stimuli="barber-pole", split="test")
    for trial in map(settings.draw, range(6)):
        assert abs(read(ours(trial.variants["barber_pole"]()), trial.parameters["probe"], 8)) < 5


def test_a_quiet_window_and_still_pictures(ours):
    assert textbook.quiet_window(ours, 10) > 0.8 and textbook.still(ours) < 0.05


def test_second_order_motion_over_a_moving_ground_among_rivals(short):
    assert score(["ours"], [short("second-order-hard", 5)])[0].summary["r_gt"] > 0.95
