"""What every command shares: its imports, its output's lock, its end, and its memory."""

import json
import resource
import signal
from pathlib import Path

import psutil
import pytest

from multiorder import atomic
from multiorder.errors import InputError

pytestmark = pytest.mark.slow
STUCK = """
import os, pathlib, time

def predict(frames):
    print("warming up")
    pathlib.Path("pid").write_text(str(os.getpid()))
    time.sleep(600)
"""


def hidden(folder):
    return [path.name for path in folder.glob(".*")]


def test_a_model_py_in_the_working_folder_is_scored(footage, start, tmp_path):
    (tmp_path / "model.py").write_text("import numpy\npredict = lambda frames: numpy.zeros((*frames.shape[1:3], 2))")
    (tmp_path / "generators.py").write_text("raise SystemExit('not this one')")
    out, err = start("benchmark.score --model model.py:predict --suite mine --out r.json").communicate()
    assert json.loads((tmp_path / "r.json").read_text())["results"][0]["summary"]["epe_gt"] == 2, err


def test_a_second_score_is_refused_and_sigterm_ends_the_users_model(footage, start, wait_for, cli, tmp_path):
    (tmp_path / "stuck.py").write_text(STUCK)
    first = start("benchmark.score --model stuck.py:predict --suite mine --out r.json")
    assert first.stderr.readline() == "warming up\n"
    pid = int(wait_for(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text()))
    assert cli("benchmark.score --model dis --suite mine --out r.json --overwrite").refused("another run")
    first.send_signal(signal.SIGTERM)
    assert first.wait() == 130 and not psutil.pid_exists(pid) and not hidden(tmp_path)


def test_a_second_predict_is_refused_and_sigterm_leaves_nothing(footage, start, wait_for, cli, tmp_path):
    frame = next(footage.glob("frames/*"))
    for t in range(13, 2000):
        frame.with_name(f"img{t}.png").hardlink_to(frame)
    first = start("model.predict mine/frames --out flow")
    wait_for(lambda: list(tmp_path.glob(".*.part/*")))
    assert cli("model.predict mine/frames --out flow").refused("another run")
    first.send_signal(signal.SIGTERM)
    assert first.wait() == 130 and [path.name for path in tmp_path.iterdir()] == ["mine"]


def test_a_folder_that_was_filled_meanwhile_is_not_replaced(tmp_path):
    with pytest.raises(InputError, match="not an empty folder"), atomic.new_folder(tmp_path) as folder:
        (folder / "a").write_text("ours")
        (tmp_path / "a").write_text("theirs")
    assert (tmp_path / "a").read_text() == "theirs"


@pytest.mark.parametrize(
    "line",
    [
        "generators --materials non-diffuse --size 4096 --out d",
        "model.train --crop 1024 --out d",
        "model.train --network gated --batch 4096 --out d",
    ],
)
def test_work_beyond_the_memory_is_refused_before_it_starts(line, start, tmp_path):
    run = start(line, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (8 * 10**9,) * 2))
    assert "GB of memory, and there are" in run.communicate()[1] and run.returncode == 2
    assert not Path(tmp_path, "d").exists()
