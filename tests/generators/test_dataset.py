"""Reading datasets: ours, MPI-Sintel's and users' own."""

import shutil
import struct

import cv2
import numpy as np
import pytest

from generators.dataset import Dataset
from generators.storage import layout
from multiorder.errors import InputError


def test_sintels_layout_is_read_with_its_occlusions_invalid_pixels_and_depth(tmp_path, pan):
    frames, left = pan(2, 0, frames=3), np.uint8(255) * (np.indices((96, 128))[1] < 10)
    (tmp_path / "depth/alley").mkdir(parents=True)
    for t in range(3):
        for folder, picture in {"clean": frames[t], "albedo": frames[t], "invalid": left}.items():
            layout.write_frame(tmp_path, folder, "alley", t + 1, picture)
        depth = struct.pack("<fii", 202021.25, 128, 96) + np.full((96, 128), t, "<f4").tobytes()
        (tmp_path / f"depth/alley/frame_{t + 1:04d}.dpt").write_bytes(depth)
    for t in range(2):
        layout.write_frame(tmp_path, "flow", "alley", t + 1, np.full((96, 128, 2), t))
        layout.write_frame(tmp_path, "occlusions", "alley", t + 1, left[:, ::-1].copy())
    (clip,) = Dataset(tmp_path)
    assert (clip.frames == frames).all() and clip.mask is None and clip.depth[:, 0, 0].tolist() == [0, 1, 2]
    assert np.isnan(clip.flow[:, :, :10]).all() and (clip.flow[1, :, 10:] == 1).all()
    assert clip.occlusion.shape == (2, 96, 128) and clip.occlusion[:, :, -10:].all()


def test_a_users_frames_and_flow_need_no_json(footage, pan):
    for path in (footage, footage / "frames"):
        (clip,) = Dataset(path)
        assert (clip.frames == pan(2, 0, frames=6)[..., ::-1]).all() and (clip.flow == (2, 0)).all()
    (footage / "flow/4.flo").unlink()
    with pytest.raises(InputError, match="N frames need N-1"):
        Dataset(footage)[0]


def test_a_users_twelve_bit_frames_are_floats(footage):
    for path in footage.glob("frames/*"):
        cv2.imwrite(str(path), np.full((96, 128), 2049, np.uint16))
    assert Dataset(footage)[0].frames == pytest.approx(2049 / 4095)


def test_output_inside_a_dataset_is_no_variant(cli, tmp_path):
    cli("generators --stimuli layers --size 48 --frames 3 --scenes 1 --out d")
    assert cli("generators.preview d --out d/look").status == 0
    shutil.copytree(tmp_path / "d/mask", tmp_path / "d/segmented")
    assert Dataset(tmp_path / "d").variants == ["layers"]


def test_windows_are_batched_by_pytorch_and_read_only_their_frames(cli, tmp_path):
    from torch.utils.data import DataLoader

    cli("generators --stimuli reverse-phi --size 48 --frames 5 --scenes 2 --out d")
    dataset = Dataset(tmp_path / "d")
    windows, clip = dataset.windows(3), dataset.clip("scene_00001", "reverse_phi")
    batch = next(iter(DataLoader(windows, batch_size=20)))
    assert batch["frames"].shape == (12, 3, 48, 48, 3) and batch["flow"].shape == (12, 2, 48, 48, 2)
    (tmp_path / "d/reverse_phi/scene_00001/frame_0001.png").unlink()
    assert (windows[-1]["frames"] == clip.frames[2:]).all() and (windows[-1]["flow"] == clip.flow[2:]).all()
    with pytest.raises(InputError, match="from 2 to 5"):
        dataset.windows(6)
