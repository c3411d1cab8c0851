from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import skimage.data
import torch
from PIL import Image

import model
from model.inference.window import window
from model.weights import checkpoints, names
from multiorder.errors import InputError


@pytest.fixture(scope="module")
def ours():
    return model.load("ours", "cpu")


@pytest.mark.parametrize(("u", "v", "side"), [(2, -1, 96), (-6, 3, 200), (0, 12, 256)])
def test_ours_follows_a_pan(ours, pan, u, v, side):
    flow = ours(pan(u, v, height=side, width=side + 1))
    assert flow.shape == (side, side + 1, 2) and flow.dtype == np.float32
    assert np.median(flow, axis=(0, 1)) == pytest.approx((u, v), abs=0.05)


@pytest.mark.parametrize(("u", "v"), [(60, 0), (-40, 45)])
def test_large_motion_is_found_from_two_frames(ours, pan, u, v):
    flow = ours(pan(u, v, frames=2, height=384, width=512))[64:-64, 64:-64]
    assert np.linalg.norm(flow - (u, v), axis=2).mean() < 1


@pytest.mark.parametrize(
    ("u", "v", "side"),
    [(-20, 20, 48), (0, -32, 48), pytest.param(36, 10, 64, marks=pytest.mark.xfail(reason="a stated limit"))],
)
def test_a_small_fast_thing_is_found_on_a_still_ground(ours, u, v, side):
    frames = np.stack([skimage.data.astronaut()[:320, :320]] * 2)
    for t, frame in enumerate(frames):
        frame[120 + t * v :, 120 + t * u :][:side, :side] = skimage.data.immunohistochemistry()[100:, 100:][
            :side, :side
        ]
    assert np.linalg.norm(ours(frames)[128 : 112 + side, 128 : 112 + side] - (u, v), axis=2).mean() < 1


def test_what_leaves_the_frame_in_a_fast_pan_keeps_its_speed(ours):
    strip = np.tile(skimage.data.coffee()[:256], (1, 3, 1))
    flow = ours(np.stack([strip[:, 700 - 40 * t :][:, :320] for t in range(16)]))
    assert np.linalg.norm(flow[:, -40:] - (40, 0), axis=2).mean() < 0.5


def test_a_still_scene_has_next_to_no_flow_under_sensor_noise(ours, pan):
    noisy = pan(0, 0) / 255 + np.random.default_rng(0).normal(0, 2 / 255, (16, 96, 128, 3))
    assert np.linalg.norm(ours(noisy), axis=2).mean() < 0.05


@pytest.mark.parametrize("bars", [0, 24])
def test_dim_footage_is_followed(ours, bars):
    photo = 0.05 * skimage.data.cell()
    frames = np.stack([photo[100 + 4 * t :, 100 - 7 * t :][:256, :320] for t in (0, 1)]).round().astype(np.uint8)
    frames[:, :bars] = frames[:, 256 - bars :] = 0
    assert np.linalg.norm(ours(frames)[48:-48] - (7, -4), axis=2).mean() < 0.5


@pytest.mark.parametrize("fading", [0.003, -0.008])
def test_the_banding_of_a_fading_picture_is_not_motion(ours, fading):
    frames = np.stack([0.8 * (1 - fading * t) * skimage.data.clock()[:256] for t in range(16)])
    assert np.linalg.norm(ours(frames.round().astype(np.uint8)), axis=2).mean() < 0.2


def test_a_patch_that_changes_at_its_rim_alone_moves_as_a_whole(ours):
    photo, (y, x) = skimage.data.immunohistochemistry()[:320, :320], np.indices((320, 320, 1))[:2] - 160
    blurred = cv2.GaussianBlur(photo, (0, 0), 6)
    frames = np.stack([np.where(np.hypot(x - 6 * (t - 7), y) < 70, blurred, photo) for t in range(16)])
    assert np.linalg.norm(ours(frames)[130:190, 130:190] - (6, 0), axis=2).max() < 1.5


@pytest.fixture(scope="module")
def on_twos(ours, pan):
    """The flow of a pan of 4 px a step, each of whose frames is shown twice."""
    return list(ours.stream(pan(4, 0, frames=7).repeat(2, axis=0)))


def test_a_repeated_frame_has_no_flow(on_twos):
    assert np.abs(on_twos[::2]).max() < 0.01


@pytest.mark.xfail(reason="a stated limit")
def test_the_step_after_a_repeated_frame_is_whole(on_twos):
    assert np.median(on_twos[1::2], axis=(0, 1, 2)) == pytest.approx((4, 0), abs=0.2)


@pytest.mark.parametrize(
    "name",
    [
        "ours",
        "ours:fine",
        pytest.param("ours:mt4", marks=pytest.mark.xfail(reason="V1-MT aliases under 8 px")),
    ],
)
def test_the_frames_size_makes_no_jump(name):
    def gain(side):
        t, _, x = np.indices((16, side, side))
        return model.load(name)(0.5 + 0.4 * np.sin(2 * np.pi * (x - t) / 6))[60:100, 60:100, 0].mean()

    assert gain(158) == pytest.approx(gain(160), abs=0.05)


@pytest.mark.parametrize("side", [126, 190, 222])
def test_a_fine_grating_leaves_no_alias_on_the_coarse_levels(ours, side):
    t, _, x = np.indices((16, side, side))
    assert ours(0.5 + 0.4 * np.sin(2 * np.pi * (x - t) / 6))[60:100, 60:100, 0].mean() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    "convert",
    [
        lambda grey: grey,
        lambda grey: grey[..., None],
        lambda grey: grey / 255,
        lambda grey: grey.astype(np.float32),
        lambda grey: grey.astype(np.uint16) * 257,
        lambda grey: list(grey),
        lambda grey: np.stack([grey] * 3, axis=3)[..., ::-1],
    ],
)
def test_grey_float_and_deep_frames_give_what_bytes_do(ours, pan, convert):
    grey = pan(2, 0, frames=4)[..., 1]
    expected, frames = ours(np.stack([grey] * 3, axis=3)), convert(grey)
    recorded = ours.record(frames)
    blended = torch.lerp(recorded.flows["fine"], recorded.flows["mt4"], recorded.gate)[0].permute(1, 2, 0)
    for flow in (ours(frames), list(ours.stream(frames))[1], blended.numpy()):
        assert np.abs(flow - expected).max() < 0.01


def test_a_pattern_below_one_level_of_eight_bits_reaches_the_network(ours):
    t, _, x = np.indices((16, 64, 64))
    frames = (32896 + 100 * np.sin(2 * np.pi * (x - t) / 16)).astype(np.uint16)
    deep, rounded = (ours.record(one).units["first-order"] for one in (frames, (frames / 257).round().astype(np.uint8)))
    assert deep.max() > 5 * rounded.max()


def test_a_stream_takes_a_path_or_pil_images(ours, pan, tmp_path):
    frames = pan(2, 1, frames=2)
    for t, frame in enumerate(frames):
        Image.fromarray(frame).save(tmp_path / f"{t}.png")
    for source in (tmp_path, str(tmp_path), map(Image.fromarray, frames)):
        assert (next(ours.stream(source)) == ours(frames)).all()
    with pytest.raises(InputError, match="stream"):
        ours(tmp_path)


def test_streams_batches_and_single_clips_agree(ours, pan):
    frames = pan(2, 1, frames=5, height=163, width=171)
    streamed = list(ours.stream(frames))
    assert len(streamed) == 4
    clips = np.stack([frames[window(t, 5)] for t in range(4)])
    batch = ours.flow(torch.from_numpy(clips).permute(0, 1, 4, 2, 3) / 255).permute(0, 2, 3, 1).numpy()
    for clip, flow, batched in zip(clips, streamed, batch, strict=True):
        assert np.abs(ours(clip) - flow).mean() < 1e-3 and np.abs(batched - flow).mean() < 1e-3


def test_gradients_reach_the_frames(ours):
    clips = torch.rand(2, 16, 3, 32, 40, requires_grad=True)
    ours.flow(clips).sum().backward()
    assert clips.grad[:, 7].abs().sum() > 0 and clips.grad.isfinite().all()


def test_every_stage_can_be_recorded_and_scored(ours, pan):
    frames = pan(2, 1)
    activity = ours.record(frames)
    assert list(activity.units) == ["first-order", "higher-order", *names.STAGES]
    assert activity.units["first-order"].shape == (1, 256, 12, 16)
    first_stage = model.load("ours:v1", device="cpu")
    assert first_stage(frames) == pytest.approx(activity.flows["v1"][0].permute(1, 2, 0).numpy(), abs=1e-3)


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        (np.zeros((1, 64, 64, 3), np.uint8), "two or more"),
        (np.zeros((2, 16, 64, 3), np.uint8), "32"),
        (np.zeros((2, 3, 64, 64), np.uint8), "shape"),
        (np.full((2, 64, 64), np.nan), "NaN"),
        (np.linspace(-1, 1, 2 * 64 * 64).reshape(2, 64, 64), "from 0 to 1"),
    ],
)
def test_bad_frames_are_refused(ours, frames, cause):
    with pytest.raises(InputError, match=cause):
        ours(frames)


def test_the_shipped_weights_load_are_small_and_name_their_data():
    arms = {f"{network}-{material}" for network in ("dual", "first-order") for material in ("diffuse", "non-diffuse")}
    assert set(names.shipped()) == {"ours", "first-order", *arms}
    assert sum(path.stat().st_size for path in names.shipped().values()) < 25e6
    for name in names.shipped():
        data = model.load(name).description["recipe"]["data"]
        assert data and not any("second-order" in source or source.startswith("/") for source in data)


def test_a_gpu_that_torch_cannot_use_gives_way_to_the_cpu(monkeypatch, capsys):
    def fail(*arguments, **options):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr("model.inference.devices.torch", SimpleNamespace(cuda=torch.cuda, ones=fail, __version__="2"))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert model.load("first-order").device.type == "cpu" and "Using the CPU" in capsys.readouterr().err


def test_shipping_halves_the_precision_and_keeps_the_flow(cli, tmp_path, monkeypatch, pan):
    run, expected = (
        Path(__file__).parents[1] / "format1",
        model.load(Path(__file__).parents[1] / "format1/weights.safetensors"),
    )
    monkeypatch.setattr(names, "WEIGHTS", tmp_path)
    assert cli("model.ship", run, "new").status == 0
    assert {tensor.dtype for tensor in checkpoints.read_tensors(tmp_path / "new.safetensors").values()} == {torch.half}
    assert model.load("new")(pan(1, 0)) == pytest.approx(expected(pan(1, 0)), abs=0.02)
