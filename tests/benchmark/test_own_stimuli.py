"""A user's own stimuli, from a function to their observers' scores."""

import json

import numpy as np
import pandas as pd
import pytest

from benchmark.results import read_results
from generators.dataset import Dataset
from multiorder.media.container import video_writer

STIMULI = """
import numpy as np

def bars(rng, speed=2.0, frames=4, contrast=1.0):
    t, y, x = np.indices((frames, 64, 80))
    sign = rng.choice([-1, 1])
    return 0.5 + contrast / 4 * (np.sin((x - sign * speed * t) / 4) + np.sin(y / 3)), (sign * speed, 0)

def unknown(rng, contrast=1.0):
    return bars(rng, contrast=contrast)[0], None

def bare(rng):
    return bars(rng)[0]

def broken(rng):
    return 1 / 0
"""


@pytest.fixture(autouse=True)
def stimuli(tmp_path):
    (tmp_path / "mine.py").write_text(STIMULI)


def test_a_function_is_generated_and_a_change_to_it_is_not_resumed(cli, tmp_path):
    line = "generators --stimuli mine.py:bars --set speed=1 --set frames=6 --out d --scenes"
    assert cli(f"{line} 2").status == 0
    clip = Dataset(tmp_path / "d")[1]
    assert clip.frames.shape == (6, 64, 80, 3) and np.abs(clip.flow[2, 32, 40]).tolist() == [1, 0]
    (tmp_path / "mine.py").write_text(STIMULI.replace("y / 3", "y / 2"))
    assert cli(f"{line} 3").refused("have changed")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("mine.py:bare", "(frames, truth)"),
        ("mine.py:broken", "at line 16"),
        ("mine.py:bars --set colour=1", "speed, frames, contrast"),
        ("mine.py:bars --size 99", "its own size"),
        ("mine.py:bars --set contrast=900", "black and white"),
    ],
)
def test_a_fault_in_the_function_is_named(options, cause, cli, tmp_path):
    assert cli(f"generators --out d --stimuli {options}").refused(cause) and not (tmp_path / "d").exists()


def test_a_function_is_swept_with_a_truth_or_without(cli, tmp_path):
    line = "benchmark.sweep --model dis --trials 2 --format pdf --stimuli"
    assert cli(f"{line} mine.py:bars --vary speed=1,2deg/s --pixels-per-degree 30 --out a").status == 0
    trials = pd.read_csv(tmp_path / "a/trials.csv")
    assert trials.correct.all() and trials.u.abs().to_numpy() == pytest.approx([1, 1, 2, 2], abs=0.2)
    assert (tmp_path / "a/curves.pdf").read_bytes().startswith(b"%PDF")
    assert "Seen speed" in cli(f"{line} mine.py:unknown --vary contrast=0,1 --out b").out


def test_a_dataset_is_exported_and_scored_against_four_columns(cli, tmp_path):
    cli("generators --stimuli mine.py:bars --scenes 4 --out d")
    assert cli("benchmark.export --suite d --out clips").status == 0
    table = pd.read_csv(tmp_path / "clips/predictions.csv")
    truth = np.array([clip.flow[1, 32, 40] for clip in Dataset(tmp_path / "d")])
    table.assign(u=truth[:, 0], v=0).to_csv(tmp_path / "p.csv")
    people = [pd.DataFrame({"Observer": n, "Clip": table["clip"], "U": truth[:, 0] / n, "V": 0}) for n in (1, 2)]
    pd.concat(people).to_csv(tmp_path / "people.csv", index=False)
    assert cli("benchmark.score --suite d --humans people.csv --model dis --predictions p.csv --out r.json").status == 0
    for result in read_results(tmp_path / "r.json"):
        assert result.summary["r_human"] > 0.99 and result.summary["epe_human"] == pytest.approx(0.5, abs=0.1)


def test_videos_with_no_truth_are_scored_against_observers_alone(cli, tmp_path, pan):
    velocities = {"up.mp4": (0, -2), "left 2.mp4": (-2, 0), "left 10.mp4": (-3, 1)}
    for name, velocity in velocities.items():
        with video_writer(tmp_path / "clips" / name) as append:
            list(map(append, pan(*velocity, frames=5)))
    rows = [f"a,{name},{u},{v}" for name, (u, v) in velocities.items()]
    (tmp_path / "people.csv").write_text("\n".join(["observer,clip,u,v", *rows]))
    assert cli("benchmark.score --suite clips --model dis").refused("--humans")
    assert cli("benchmark.score --humans people.csv").refused("--suite")
    assert cli("benchmark.score --suite clips --humans people.csv --model dis --out r.json --report r.html").status == 0
    summary = read_results(tmp_path / "r.json")[0].summary
    assert summary["epe_human"] < 0.1 and summary["epe_gt"] is summary["angle_gt"] is None
    assert cli("benchmark.experiment --suite clips --out e").status == 0
    design = json.loads((tmp_path / "e/design.js").read_text().removeprefix("const DESIGN = ").rstrip(";\n"))
    assert design["keys"] == [["left 2"], ["left 10"], ["up"]] and design["fastest"] > 3
