"""Blender and PyBullet, at small sizes."""

import json
import os
import re
import signal
import subprocess
import sys
import tarfile
import threading
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import psutil
import pytest
import trimesh
from PIL import Image
from scipy import ndimage
from scipy.spatial.transform import Rotation

from generators.dataset import Dataset
from generators.generate import generate
from generators.scenes import environment
from generators.scenes.materials import MATERIALS
from generators.scenes.settings import SceneSettings

pytestmark = pytest.mark.slow
TALL = SceneSettings(quality="draft", size=(64, 192), frames=3, seed=3)
"""Its camera moves, and sees the sky."""
TINY = "generators --materials non-diffuse --preset training --size 32 --frames 3 --scenes 4"
TINY_SETTINGS = SceneSettings(variants=("non-diffuse",), preset="training", size=(32, 32), frames=3)


@pytest.fixture(scope="module")
def piles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("piles")
    generate(TALL, folder, 1)
    return Dataset(folder)


@pytest.fixture(scope="module")
def plain(tmp_path_factory, contents):
    generate(TINY_SETTINGS, folder := tmp_path_factory.mktemp("plain"), 4)
    return contents(folder)


def flow_from_poses(record, depth, mask, t, other):
    def pose(thing, frame):
        return Rotation.from_quat(thing["quaternions"][frame], scalar_first=True), np.array(thing["positions"][frame])

    height, width = mask.shape
    y, x = np.indices(mask.shape).reshape(2, -1) - np.array([[height - 1], [width - 1]]) / 2
    focal = record["camera"]["focal_pixels"]
    turn, place = pose(record["camera"], t)
    far = np.minimum(depth.reshape(-1, 1).astype(float), 1e12)
    points = turn.apply(np.column_stack([x, -y, np.full_like(x, -focal)]) / focal * far) + place
    for thing in record["objects"]:
        if (own := mask.ravel() == thing["id"]).any():
            (turn, place), (next_turn, next_place) = pose(thing, t), pose(thing, other)
            points[own] = (next_turn * turn.inv()).apply(points[own] - place) + next_place
    turn, place = pose(record["camera"], other)
    seen = turn.inv().apply(points - place)
    return (focal * seen[:, :2] * (-1, 1) / seen[:, 2:] - np.column_stack([x, y])).reshape(height, width, 2)


def test_flow_agrees_with_depth_and_poses(piles):
    moving_sky = glass = 0
    for scene in piles.scenes:
        clip, record = piles.clip(scene, "non-diffuse"), piles.record(scene)
        glassy = [thing["id"] for thing in record["objects"] if thing["materials"]["non-diffuse"]["name"] == "glass"]
        for t in range(2):
            for flow, here, there in ((clip.flow[t], t, t + 1), (clip.flow_backward[t], t + 1, t)):
                mask, sky = clip.mask[here], np.isinf(clip.depth[here])
                inner = ndimage.morphological_gradient(mask + 100 * sky, size=3) == 0
                error = np.linalg.norm(flow - flow_from_poses(record, clip.depth[here], mask, here, there), axis=2)
                assert error[inner].max() < 0.01
                moving_sky += (np.abs(flow[sky & inner]) > 0.05).sum()
                glass += np.isin(mask[inner], glassy).sum()
    assert moving_sky > 20 and glass > 100


def test_a_variant_alone_has_the_labels_and_pictures_of_the_pair(piles, tmp_path, contents):
    generate(replace(TALL, variants=("non-diffuse",)), tmp_path, 1)
    alone, paired = contents(tmp_path), contents(piles.root)
    assert [name for name in alone if alone[name] != paired[name] and not name.endswith(".json")] == []
    matte, shiny = piles[0], piles[1]
    assert np.abs(matte.frames - shiny.frames.astype(int))[matte.mask > 0].mean() > 5


def test_the_paper_quality_draws_what_stock_kubric_does():
    root = Path(__file__).parents[2]
    line = "speed.rendering --scenes 1 --size 64 --frames 2 --compared 2"
    table = subprocess.run(
        [environment.interpreter(), "-m", *line.split()], cwd=root, capture_output=True, text=True, check=True
    ).stdout
    psnr = {row.split()[0]: float(row.split()[3]) for row in table.splitlines()[1:]}
    assert psnr["paper"] > psnr["stock"] - 1
    assert psnr["paper"] > psnr["standard"] > psnr["draft"] > 25


def test_every_material_looks_different(tmp_path):
    variants = (*MATERIALS, "diffuse-noise-matched")
    generate(SceneSettings(variants=variants, preset="single", size=(48, 48), frames=2), tmp_path, 1)
    looks = [clip.frames[clip.mask > 0].astype(int) for clip in Dataset(tmp_path)]
    assert len(looks) == 7
    assert min(np.abs(a - b).mean() for i, a in enumerate(looks) for b in looks[:i]) > 1


def test_speed_sets_how_fast_objects_move(tmp_path):
    generate(SceneSettings(variants=("diffuse",), preset="single", size=(64, 64), frames=2, speed=(6, 6)), tmp_path, 2)
    for clip in Dataset(tmp_path):
        assert np.linalg.norm(clip.flow[0][clip.mask[0] > 0].mean(axis=0)) == pytest.approx(6, rel=0.25)


def test_a_killed_run_resumes_in_shards(plain, tmp_path, cli, contents, wait_for):
    with subprocess.Popen([sys.executable, "-m", *TINY.split(), "--out", tmp_path], start_new_session=True) as run:
        wait_for(lambda: list(tmp_path.glob(".partial/scene_00001-*/*")))
        os.killpg(run.pid, signal.SIGKILL)
    assert 1 <= len(Dataset(tmp_path)) < 4
    for shard in ("1/2", "0/2"):
        assert cli(f"{TINY} --shard {shard} --out .").status == 0
    assert contents(tmp_path) == plain


def test_the_job_is_announced_and_a_stopped_scene_goes_on_from_its_last_frame(cli, start, wait_for, tmp_path, contents):
    line = "generators --materials paired --quality draft --size 48 --frames 12 --scenes 1 --out"
    plain = cli(line, "plain")
    assert "1 scene of 12 frames, 48×48" in plain.err and "GB of disk" in plain.err
    assert "\r" not in plain.err and re.search(r" 1 of 24 frames, [\d:]+ gone, [\d:]+ left\n", plain.err)
    run = start(f"{line} stopped", start_new_session=True)
    first = wait_for(lambda: list(tmp_path.glob("stopped/.partial/*/non-diffuse/*/frame_0002.png")))[0].stat()
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    assert cli(line, "stopped").status == 0 and contents(tmp_path / "stopped") == contents(tmp_path / "plain")
    assert (tmp_path / "stopped/non-diffuse/scene_00000/frame_0002.png").stat().st_mtime_ns == first.st_mtime_ns


def test_a_scene_that_reuses_light_goes_on_with_the_same_bytes(cli, start, wait_for, tmp_path, contents):
    line = "generators --materials non-diffuse --quality paper --size 32 --frames 7 --scenes 1 --seed 1 --out"
    assert cli(line, "plain").status == 0
    run = start(f"{line} stopped", start_new_session=True)
    wait_for(lambda: list(tmp_path.glob("stopped/.partial/*/non-diffuse/*/frame_0002.png")))
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    assert not list(tmp_path.glob("stopped/**/frame_0006.png"))
    assert cli(line, "stopped").status == 0 and contents(tmp_path / "stopped") == contents(tmp_path / "plain")


def test_objects_stay_in_view_through_a_long_clip(tmp_path):
    generate(SceneSettings(variants=("diffuse",), preset="training", size=(32, 32), frames=90), tmp_path, 1)
    assert Dataset(tmp_path)[0].mask.any(axis=(1, 2)).mean() > 0.9


def test_a_crash_of_blender_costs_one_scene(plain, tmp_path, cli, contents, wait_for):
    def crash():
        wait_for(lambda: list(tmp_path.glob(".partial/scene_00001-*/*")))
        (worker,) = (p for p in psutil.Process().children() if "generators.scenes.worker" in p.cmdline())
        worker.kill()

    threading.Thread(target=crash).start()
    ran = cli(f"{TINY} --out .")
    assert ran.status == 1 and "3 scenes made, 0 already there, 1 failed" in ran.out
    assert "status -9" in next(tmp_path.glob("failed/*.txt")).read_text()
    assert cli(f"{TINY} --out .").status == 0 and contents(tmp_path) == plain


def test_two_dask_workers_of_which_one_dies(plain, tmp_path, cli, contents, wait_for):
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        victim = cluster.workers[0].pid

        def kill():
            wait_for(lambda: list(tmp_path.glob(".partial/*/*")) and psutil.Process(victim).children())
            os.kill(victim, signal.SIGKILL)

        (killer := threading.Thread(target=kill)).start()
        assert cli(f"{TINY} --out . --scheduler {cluster.scheduler_address}").status == 0
        killer.join()
        assert not psutil.pid_exists(victim)
    assert contents(tmp_path) == plain


@pytest.fixture
def own(tmp_path):
    """A user's meshes, panorama and photograph."""
    (folder := tmp_path / "my assets").mkdir()
    trimesh.creation.box().export(folder / "box.obj")
    trimesh.creation.cone(1, 2).export(folder / "CONE.GLB", file_type="glb")
    cv2.imwrite(str(folder / "sky.hdr"), np.ones((8, 16, 3), np.float32))
    Image.new("RGB", (64, 64), (255, 0, 0)).save(folder / "red.jpg")
    return folder


def test_users_assets_are_what_is_rendered(own, cli, tmp_path):
    ran = cli(f"{TINY} --materials diffuse --out d --meshes", own, "--hdris", own, "--photos", own)
    assert ran.status == 0
    dataset = Dataset(tmp_path / "d")
    records = [dataset.record(scene) for scene in dataset.scenes]
    assert {thing["mesh"] for record in records for thing in record["objects"]} == {"box.obj", "CONE.GLB"}
    assert {record["hdri"] for record in records} == {"sky.hdr"}
    red, green, _ = dataset[0].frames.mean(axis=(0, 1, 2))
    assert red > 150 > 50 > green


def test_a_manifest_by_url(own, serve, cli, tmp_path):
    with tarfile.open(own / "crate.tar.gz", "w:gz") as archive:
        archive.add(own / "box.obj", "visual_geometry.obj")
    entry = {"asset_type": "FileBasedObject", "kwargs": {"render_filename": "{asset_dir}/visual_geometry.obj"}}
    (own / "set.json").write_text(json.dumps({"assets": {"crate": entry}}))
    assert cli(f"{TINY} --scenes 1 --out d --manifest {serve(own).url}/set.json").status == 0
    assert Dataset(tmp_path / "d").record("scene_00000")["objects"][0]["mesh"] == "crate"


@pytest.mark.parametrize(("option", "name"), [("--meshes", "box.obj"), ("--hdris", "sky.hdr"), ("--photos", "red.jpg")])
def test_a_broken_asset_is_named_before_anything_is_written(option, name, own, cli, tmp_path):
    (own / name).write_text("v 1 2\n")
    assert cli(f"{TINY} --out d {option}", own).refused(name)
    assert not (tmp_path / "d").exists()


def test_the_worker_reads_a_tiff_photograph(cli, tmp_path):
    (tmp_path / "photos").mkdir()
    cv2.imwrite(str(tmp_path / "photos/a.tif"), np.random.default_rng(0).integers(0, 255, (300, 300, 3), np.uint8))
    line = "generators --materials diffuse --preset training --size 32 --frames 2 --scenes 3 --photos photos"
    assert cli(f"{line} --out d").status == 0 and len(Dataset(tmp_path / "d")) == 3
