import zipfile

import numpy as np
import pytest

from benchmark.data import second_order, store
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
    assert cli("benchmark.score --model dis --suite second-order").refused("benchmark.fetch")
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
