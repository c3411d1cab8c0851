import json
import signal
import subprocess
import sys
import time
from functools import partial

import av
import numpy as np
import pytest

from generators.dataset import Dataset
from generators.storage import layout
from multiorder.media import pictures

SMALL = "generators --stimuli layers --size 48 --frames 3"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "exactly one"),
        ("--materials wood", "unknown materials 'wood'"),
        ("--material wood", "unknown material 'wood'"),
        ("--materials paired --quality best", "unknown quality"),
        ("--materials paired --size 99999", "each side"),
        ("--materials paired --size big", "--size"),
        ("--materials paired --frames 1", "frames"),
        ("--materials paired --shard 2/2", "counts from 0"),
        ("--materials paired --speed 9-1", "highest speed"),
        ("--materials paired --size 64 --speed 200", "out of view"),
        ("--materials paired --preset training --frames 400 --speed 5", "out of view"),
        ("--stimuli gabor --set contrast=2deg", "cannot be given in deg"),
        ("--materials paired --scenes 0", "scenes"),
        ("--materials paired --meshes .", "holds no .obj"),
        ("--materials paired --manifest none.json", "manifest"),
        ("--stimuli shapes --quality draft", "does not apply"),
        ("--stimuli second-order --set depth=7", "depth"),
        ("--stimuli second-order --set colour=1", "unknown parameter"),
        ("--stimuli second-order --speed 150", "would leave"),
        ("--stimuli layers --size 4096 --frames 2000", "pixels in all"),
        ("--stimuli layers --colour", "No such option"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(options, cause, cli, tmp_path):
    assert cli(f"generators {options}").refused(cause)
    assert not list(tmp_path.iterdir())


def test_another_runs_folder_is_left_alone(cli, tmp_path, contents):
    cli(f"{SMALL} --scenes 2 --out d")
    before = contents(tmp_path)
    assert cli(f"{SMALL} --seed 1 --out d").refused("another run", "seed: 0 there, 1 here")
    assert cli(f"{SMALL} --out d/flow").refused("other files")
    assert contents(tmp_path) == before


def test_shards_and_resumption_give_the_same_files(cli, tmp_path, contents):
    cli(f"{SMALL} --scenes 5 --out plain")
    cli(f"{SMALL} --scenes 5 --shard 1/2 --out", "é shards")
    assert "3 scenes made, 2 already there" in cli(f"{SMALL} --scenes 5 --out", "é shards").out
    assert contents(tmp_path / "é shards") == contents(tmp_path / "plain")


def test_a_full_disk_keeps_finished_scenes(cli, tmp_path, contents, monkeypatch):
    cli(f"{SMALL} --scenes 1 --out d")
    before = contents(tmp_path)
    monkeypatch.setattr(layout, "frame_path", lambda *arguments: tmp_path / "/dev/full")
    ran = cli(f"{SMALL} --scenes 3 --out d")
    assert ran.status == 1 and "No space left" in ran.err
    assert contents(tmp_path) == before


def test_ctrl_c_ends_quietly_and_keeps_whole_scenes(tmp_path):
    out = tmp_path / "mes données"
    line = [sys.executable, "-m", *SMALL.split(), "--scenes", "100000", "--out", out]
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A background job inherits deafness.
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, preexec_fn=listen) as run:
        while run.poll() is None and not list(out.glob("scenes/*.json")):
            time.sleep(0.02)
        run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.communicate()[1] and run.returncode == 130
    assert {len(clip.frames) for clip in Dataset(out)} == {3}


def test_preview_shows_every_scene_and_replaces_nothing(cli, tmp_path):
    cli(f"{SMALL} --scenes 2 --out d")
    assert cli("generators.preview d").status == 0
    assert pictures.picture_size(tmp_path / "d/preview.png") == (2 * 256 + 104, 2 * 276)
    with av.open(tmp_path / "d/preview.mp4") as video:
        assert len(list(video.decode(video=0))) == 4
    assert cli("generators.preview d").refused("--overwrite")
    assert Dataset(tmp_path / "d").variants == ["layers"]


@pytest.mark.parametrize("stimuli", ["second-order", "second-order-hard", "second-order-novel"])
def test_a_speed_that_is_asked_for_holds_at_any_size(stimuli, cli, tmp_path):
    assert cli(f"generators --stimuli {stimuli} --size 256 --speed 4 --scenes 1 --frames 4 --out d").status == 0
    assert np.hypot(*Dataset(tmp_path / "d").read("flow", "scene_00000", 1)[128, 128]) == pytest.approx(4, abs=1e-3)


def test_a_dataset_of_an_earlier_version_opens_but_is_not_continued(cli, tmp_path):
    line = "generators --stimuli second-order --size 64 --speed 1 --frames 2 --out d --scenes"
    cli(f"{line} 1")
    manifest = json.loads((tmp_path / "d/dataset.json").read_text())
    del manifest["settings"]["version"]
    (tmp_path / "d/dataset.json").write_text(json.dumps(manifest))
    assert cli(f"{line} 2").refused("another release")
    assert len(Dataset(tmp_path / "d")) == 7
