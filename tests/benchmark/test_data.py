import zipfile
from functools import partial

import numpy as np
import pytest
from PIL import Image

from benchmark.data import natural, second_order, store
from benchmark.scoring import ORIGINAL, score
from benchmark.suites import open_suite
from multiorder.errors import InputError
from multiorder.media import pictures


@pytest.fixture
def mirrored(serve, tmp_path, monkeypatch):
    """An empty data folder, and a mirror that has all the small files."""
    (mirror := tmp_path / "mirror").mkdir()
    for repository in store.ORIGINS:
        (mirror / repository).symlink_to(store.folder() / repository)
    monkeypatch.setenv("MULTIORDER_MIRROR", serve(mirror).url)
    monkeypatch.setenv("MULTIORDER_DATA", str(tmp_path / "data"))
    return mirror


@pytest.mark.download
def test_fetch_fills_the_folder_and_notices_damage(mirrored, cli, contents):
    assert cli("benchmark.fetch").status == 0
    assert set(contents(store.folder())) == set(store.checksums())
    (store.folder() / next(iter(store.checksums()))).write_text("edited")
    assert cli("benchmark.fetch").refused("changed or damaged")


def test_without_the_data_the_synthetic_suite_runs_under_its_own_name(serve, tmp_path, cli, monkeypatch):
    monkeypatch.setenv("MULTIORDER_MIRROR", serve(tmp_path).url)
    monkeypatch.setenv("MULTIORDER_DATA", str(tmp_path / "data"))
    for line in ("benchmark.score --model dis --suite second-order", "benchmark.fetch"):
        failed = cli(line)
        assert failed.status == 1 and "benchmark.fetch" in failed.err
    ran = cli("benchmark.score --model change-centroid")
    assert "benchmark.fetch" in ran.err and "change-centroid on second-order-synthetic" in ran.out


@pytest.mark.download
@pytest.mark.parametrize("remote", [False, True])
def test_an_original_clip_is_cut_around_its_probe(remote, mirrored):
    places, _ = second_order.trials()
    scene = int(np.argmin(places.min(axis=1)))
    frame = np.zeros((1024, 1024, 3), np.uint8)
    frame[places[scene][1], places[scene][0]] = 255
    with zipfile.ZipFile((mirrored if remote else store.folder()) / "human_static.zip", "w") as archive:
        for t in range(16):
            archive.writestr(
                f"human_static/image/Scene_{scene + 1}/type_2/frame_{t:04d}.png", pictures.encode_png(frame)
            )
    suite = open_suite(ORIGINAL)
    frames = suite.frames((str(scene + 1), "blur"))
    assert frames.shape == (16, 512, 512, 3) and frames[7, 256, 256, 0] == 255 and frames[7, 0, 0, 0] == 128
    with pytest.raises(InputError, match="cannot read"):
        suite.frames((str(scene + 1), "swirl"))


@pytest.mark.download
def test_frames_that_users_add_are_checked(mirrored):
    with pytest.raises(InputError, match="ambush_2 must hold the scene's 15 frames"):
        score(["dis"], ["sintel-slow"])
    (folder := store.folder() / "frames/sintel-slow/ambush_2").mkdir(parents=True)
    for t in range(15):
        (folder / f"{t}.png").write_bytes(pictures.encode_png(np.zeros((436, 1024), np.uint8)))
    with pytest.raises(InputError, match="2048×872"):
        score(["dis"], ["sintel-slow"])


@pytest.mark.download
def test_huperflow_is_read_as_published_and_its_sizes_are_checked(mirrored):
    suite = open_suite("huperflow")

    def publish(folder, size, suffix):
        (session := store.folder() / "frames/huperflow" / folder / "session001").mkdir(parents=True)
        for movie, frame in np.ndindex(2, 15):
            Image.new("L", size, 100 * movie + frame).save(session / f"Mov{movie + 1}_F{frame + 1:02d}.{suffix}")

    def only(dataset):
        query = f"Dataset == {natural.HUPERFLOW_DATASETS.index(dataset) + 1} and Session == 1"
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(natural, "huperflow", partial(natural.huperflow, query))
            return open_suite("huperflow")

    publish("1_KITTI", (1238, 374), "png")
    publish("10_TartanAir", (640, 480), "jpg")
    publish("5_Spring", (1920, 1080), "jpg")
    for dataset in ("kitti", "tartanair"):
        only(dataset).check_frames()
        assert suite.frames((dataset, "s01_m2"))[:, 0, 0, 0].tolist() == list(range(100, 115))
    with pytest.raises(InputError, match="1920×1080, but .* 960×540"):
        only("spring").check_frames()
