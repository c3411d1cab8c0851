import numpy as np
import pytest
import torch
from PIL import Image

import model
from model.inference import viewing
from model.inference.window import window
from model.weights import names
from multiorder.errors import InputError


@pytest.fixture(scope="module")
def ours():
    return model.load("ours", "cpu")


@pytest.mark.parametrize(("u", "v", "side"), [(2, -1, 96), (-6, 3, 200), (0, 12, 256)])
def test_ours_follows_a_pan(ours, pan, u, v, side):
    flow = ours(pan(u, v, height=side, width=side + 1))
    assert flow.shape == (side, side + 1, 2) and flow.dtype == np.float32
    assert np.median(flow, axis=(0, 1)) == pytest.approx((u, v), abs=0.7)


def test_a_still_clip_has_no_flow(ours, pan):
    assert not ours(pan(0, 0)).any()


@pytest.mark.parametrize("frame", [0, 7, 14])
def test_following_stills_a_pan_even_at_a_videos_ends(pan, frame):
    clip = torch.from_numpy(pan(3, -2)[window(frame, 16)]).permute(0, 3, 1, 2) / 255
    seen, velocity = viewing.pursue(clip, torch.tensor([3.2, -1.9]).view(2, 1, 1))
    assert velocity.tolist() == [3, -2] and (seen == clip[7]).all()
    assert not viewing.pursue(clip, torch.tensor([-4.0, 4.0]).view(2, 1, 1))[1].any()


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
        assert (ours(clip) == flow).all()
        assert np.abs(batched - flow).mean() < 0.1


def test_gradients_reach_the_frames(ours):
    clips = torch.rand(2, 16, 3, 32, 40, requires_grad=True)
    ours.flow(clips).sum().backward()
    assert clips.grad[:, 7].abs().sum() > 0 and clips.grad.isfinite().all()


def test_every_stage_can_be_recorded_and_scored(ours, pan):
    frames = pan(2, 1)
    activity = ours.record(frames)
    assert list(activity.units) == ["first-order", "higher-order", *names.STAGES]
    assert activity.units["first-order"].shape == (1, 256, 12, 16)
    first_stage = model.load("ours:v1")
    first_stage.active_viewing = False
    assert first_stage(frames) == pytest.approx(activity.flows["v1"][0].permute(1, 2, 0).numpy(), abs=1e-3)


@pytest.mark.parametrize(
    ("shape", "dtype", "cause"),
    [((1, 64, 64, 3), "uint8", "two or more"), ((2, 16, 64, 3), "uint8", "32"), ((2, 64, 64, 3), "float32", "uint8")],
)
def test_bad_frames_are_refused(ours, shape, dtype, cause):
    with pytest.raises(InputError, match=cause):
        ours(np.zeros(shape, dtype))


def test_the_shipped_weights_load_are_small_and_name_their_data():
    arms = {f"{network}-{material}" for network in ("dual", "first-order") for material in ("diffuse", "non-diffuse")}
    assert set(names.shipped()) == {"ours", "first-order", *arms}
    assert sum(path.stat().st_size for path in names.shipped().values()) < 25e6
    for name in names.shipped():
        data = model.load(name).description["recipe"]["data"]
        assert data and not any("second-order" in source or source.startswith("/") for source in data)
