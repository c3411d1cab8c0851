import cv2
import numpy as np
import pytest
from scipy import ndimage

from generators import textures
from generators.dataset import Dataset
from generators.stimuli.painter import FAMILIES, StimulusSettings
from generators.stimuli.stimulus import Canvas
from generators.stimuli.training import clutter, layers, lines
from multiorder.media.display import Display

SEVEN = ["noise", "blur", "water_wave", "phase_shuffle", "pixel_shuffle", "swirl", "drift_balanced"]


def draw(stimuli, index=0, **settings):
    return StimulusSettings(stimuli=stimuli, **settings).draw(index)


@pytest.mark.parametrize("index", range(3))
def test_carrier_flow_follows_the_mask_at_every_frame(index):
    scene = draw("second-order", index, size=(512, 512))
    masks = [scene.mask(t) > 0 for t in range(16)]
    steps = np.diff([ndimage.center_of_mass(mask) for mask in masks], axis=0)[:, ::-1]
    for t, step in enumerate(steps):
        forward, backward = scene.flow(t, t + 1), scene.flow(t + 1, t)
        assert forward[masks[t]].mean(axis=0) == pytest.approx(step, abs=0.15)
        assert backward[masks[t + 1]].mean(axis=0) == pytest.approx(-step, abs=0.15)
        assert not forward[~masks[t]].any()
    assert scene.flow(7, 8)[256, 256] == pytest.approx(scene.parameters["velocity"], abs=1e-3)


def test_each_modulation_changes_the_carrier_and_nothing_else():
    scene = draw("second-order", size=(512, 512))
    assert list(scene.variants) == SEVEN
    near = ndimage.binary_dilation(scene.mask(7) | scene.mask(8), iterations=25)
    for paint in scene.variants.values():
        frames = paint()
        changed = (frames[7] != frames[8]).any(axis=2)
        assert changed[near].mean() > 0.2 and not changed[~near].any()
        assert (frames == paint()).all()


def test_depth_scales_a_modulation():
    clips = [draw("second-order", size=(256, 256), parameters={"depth": d}).variants["noise"]() for d in (0, 0.5, 1)]
    assert (clips[0] == clips[0][0]).all()
    half, whole = (np.abs(clip - clips[0].astype(int)).sum() for clip in clips[1:])
    assert half / whole == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("stimuli", ["shapes", "gratings"])
def test_plain_flow_warps_one_frame_onto_the_next(stimuli):
    grid, left, before = np.indices((128, 128), np.float32)[::-1].transpose(1, 2, 0), 0, 0
    for index in range(6):
        scene = draw(stimuli, index)
        now, after = scene.variants[stimuli]()[7:9].astype(np.float32)
        inside = ndimage.binary_erosion((scene.mask(7) > 0) | (stimuli == "gratings"), iterations=2)
        inside &= np.pad(np.ones((104, 104), bool), 12)
        left += np.abs(cv2.remap(after, grid + scene.flow(7, 8), None, cv2.INTER_CUBIC) - now)[inside].sum()
        before += np.abs(after - now)[inside].sum()
    assert left < 0.3 * before


@pytest.mark.parametrize("family", [lines.travel, lines.screens, lines.sticks, clutter.clutter])
def test_the_flow_of_lines_warps_one_frame_onto_the_next(family):
    grid, left, before = np.indices((128, 128), np.float32)[::-1].transpose(1, 2, 0), 0, 0
    for seed in range(6):
        scene = family(np.random.default_rng(seed), Canvas(128, 128, 16, (2, 6), textures.SPLIT_PHOTOS["train"]))
        now, after = scene.variants[family.__name__]()[7:9].astype(np.float32)
        target = grid + scene.flow(7, 8)
        seen = cv2.remap(scene.mask(8) + 1, target, None, cv2.INTER_NEAREST) == scene.mask(7) + 1
        seen = ndimage.binary_erosion(seen, iterations=2)
        left += np.abs(cv2.remap(after, target, None, cv2.INTER_CUBIC) - now)[seen].sum()
        before += np.abs(after - now)[seen].sum()
    assert left < 0.3 * before


def test_a_changing_light_falls_on_the_things_alone():
    def swings(lit):
        canvas = Canvas(96, 96, 16, (0, 0), textures.SPLIT_PHOTOS["train"])
        for seed in range(12):
            scene = layers.layers(np.random.default_rng(seed), canvas, specular=0, lit=lit)
            masks, frames = np.stack([scene.mask(t) for t in range(16)]), scene.variants["layers"]()
            thing, ground = (masks == 1).all(axis=0), ndimage.binary_erosion((masks == 0).all(axis=0), iterations=8)
            if thing.any() and ground.any():
                yield [frames[:, part].mean(axis=1).std(axis=0).max() for part in (thing, ground)]

    steady, wavering = (np.median(list(swings(lit)), axis=0) for lit in (0, 1))
    assert steady.max() < 2 and wavering[1] < 2 and wavering[0] > 15


def test_the_benchmarks_photographs_are_in_no_split():
    photos = [*textures.BENCHMARK_PHOTOS, *(photo for split in textures.SPLIT_PHOTOS.values() for photo in split)]
    assert len(set(photos)) == len(photos)


def test_the_missing_fundamental_is_missing():
    frames = draw("missing-fundamental", parameters={"direction": 0}).variants["missing_fundamental"]()
    spectrum = np.abs(np.fft.rfft(frames[0, 0, :, 0].astype(float)))
    assert spectrum[4] < 0.2 * spectrum[12]


def test_contrast_modulation_leaves_mean_luminance_flat():
    frame = draw("contrast-modulated", parameters={"direction": 0, "wavelength": 64}).variants["dynamic"]()[0, ..., 0]
    luminance, contrast = (np.abs(np.fft.rfft(profile))[4] for profile in (frame.mean(axis=0), frame.std(axis=0)))
    assert luminance < 0.05 * contrast


@pytest.mark.parametrize("stimuli", FAMILIES)
def test_every_family_is_written_as_it_is_in_memory(stimuli, cli, tmp_path):
    assert cli(f"generators --stimuli {stimuli} --scenes 1 --seed 4 --size 128x96 --frames 4 --out d").status == 0
    scene, dataset = draw(stimuli, seed=4, size=(128, 96), frames=4), Dataset(tmp_path / "d")
    assert dataset.variants == sorted(scene.variants)
    for clip in dataset:
        assert (clip.frames == scene.variants[clip.variant]()).all()
        assert clip.flow.shape == (3, 96, 128, 2) and (clip.flow[2] == scene.flow(2, 3)).all()


def test_degrees_and_hertz_give_the_same_stimulus_as_pixels():
    given = {"wavelength": "2cpd", "size": "1.5deg", "speed": "5Hz", "direction": "90deg"}
    settings = StimulusSettings.from_text("gabor", given, Display(pixels_per_degree=40, frame_rate=50))
    assert settings == StimulusSettings(
        stimuli="gabor", parameters={"wavelength": 20, "size": 60, "direction": 90}, speed=(2, 2)
    )
    assert StimulusSettings.from_text("gabor", {"speed": "3-6deg/s"}).speed == pytest.approx((3.23, 6.46))


@pytest.mark.parametrize("variant", ["type_1", "type_2"])
def test_a_plaid_moves_rigidly_with_its_label(variant):
    frames = draw("plaid", speed=(3, 3), parameters={"direction": 0}).variants[variant]().astype(int)
    assert np.abs(frames[8, 80:170, 83:173] - frames[7, 80:170, 80:170]).max() <= 1


@pytest.mark.parametrize("variant", ["random_position", "random_direction"])
@pytest.mark.parametrize("coherence", [0, 0.4, 1])
def test_the_coherent_share_of_dots_moves_with_the_signal(variant, coherence):
    parameters = {"direction": 90, "coherence": coherence, "density": 0.02}
    now, after = draw("random-dots", speed=(20, 20), parameters=parameters).variants[variant]()[7:9, ..., 0] > 200
    assert (now[:-20] & after[20:]).sum() / now[:-20].sum() == pytest.approx(coherence, abs=0.12)
