import json

import cv2
import numpy as np
import pytest
from PIL import Image

import model
from generators import textures
from generators.stimuli.painter import StimulusSettings
from model.segmentation.graph import fiedler_vector
from model.segmentation.mask_folder import iou
from model.segmentation.segmenter import Segmenter


def squares(frames=16):
    """Two textured squares that move apart over still ground, and their masks."""
    ground, *skins = (
        textures.dead_leaves(np.random.default_rng(seed), side) for seed, side in enumerate((152, 44, 44))
    )
    clip, masks = np.stack([ground] * frames), np.zeros((frames, 152, 152), np.uint8)
    for t in range(frames):
        for number, (y, x) in enumerate([(20, 30 + 3 * t), (90, 90 - 3 * t)]):
            clip[t, y : y + 44, x : x + 44], masks[t, y : y + 44, x : x + 44] = skins[number], number + 1
    return clip, masks


def test_the_fiedler_vector_parts_two_cliques():
    side = np.arange(30) < 11
    vector = fiedler_vector(np.where(side[:, None] == side, 1.0, 0.02))
    assert set(vector[side] > 0) | set(vector[~side] < 0) in ({True}, {False})


def test_two_objects_are_cut_apart():
    clip, masks = squares()
    labels = Segmenter(model.load(), objects=2)(clip)
    assert all(max(iou(labels == found, masks[7] == true) for found in (1, 2)) > 0.6 for true in (1, 2))


def test_a_still_clip_has_no_object(pan):
    assert not Segmenter(model.load())(pan(0, 0)).any()


def test_a_drift_balanced_carrier_is_found():
    scenes = [StimulusSettings(stimuli="second-order", size=(512, 512), split="test").draw(i) for i in range(4)]
    segment = Segmenter(model.load())
    assert np.mean([iou(segment(s.variants["drift_balanced"]()) > 0, s.mask(7) > 0) for s in scenes]) > 0.7


@pytest.fixture
def davis(tmp_path):
    clip, masks = squares()
    for kind, suffix, arrays in (("JPEGImages", "jpg", clip), ("Annotations", "png", 255 * (masks > 0))):
        (folder := tmp_path / "DAVIS" / kind / "480p" / "squares").mkdir(parents=True)
        for t, array in enumerate(arrays):
            cv2.imwrite(str(folder / f"{t:05d}.{suffix}"), array.astype(np.uint8))


def test_a_davis_folder_is_scored(davis, cli, tmp_path):
    assert "DAVIS: mean IoU" in cli("model.segment DAVIS --objects 2 --out scored").out
    own, best = json.loads((tmp_path / "scored/iou.json").read_text())["means"]["DAVIS"]
    assert best >= own > 0.6


def test_a_video_gets_masks_an_overlay_and_an_affinity_map(davis, cli, tmp_path):
    line = "model.segment DAVIS/JPEGImages/480p/squares --out masks --point"
    assert cli(f"{line} 900 40").refused("outside")
    assert cli(f"{line} 70 40").status == 0
    assert {path.name for path in tmp_path.glob("masks/*.mp4")} == {"overlay.mp4", "affinity.mp4"}
    assert len(list(tmp_path.glob("masks/*.png"))) == 16
    assert np.asarray(Image.open(tmp_path / "masks/frame_0007.png")).max() == 1


def test_void_pixels_are_left_out_in_any_of_davis_folders(davis, cli, tmp_path):
    def scored(out):
        assert cli(f"model.segment DAVIS --objects 2 --out {out}").status == 0
        return json.loads((tmp_path / out / "iou.json").read_text())["means"]["DAVIS"][0]

    grey = scored("grey")
    for path in tmp_path.glob("DAVIS/Annotations/480p/squares/*.png"):
        numbers = np.array(Image.open(path)) // 255
        numbers[:, :20] = 255
        mask = Image.fromarray(numbers)
        mask.putpalette([*range(256)] * 3)
        mask.save(path)
    annotations = (tmp_path / "DAVIS/Annotations").rename(tmp_path / "DAVIS/Annotations_unsupervised")
    for folder in (annotations, tmp_path / "DAVIS/JPEGImages"):
        (folder / "480p").rename(folder / "Full-Resolution")
    assert scored("void") == pytest.approx(grey, abs=0.02)
