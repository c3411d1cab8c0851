import json
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
import torch

import model
from generators.dataset import Dataset
from generators.generate import generate
from generators.stimuli.painter import StimulusSettings
from model.training.optimiser import orthogonalise
from model.training.sources import Stored
from model.weights import checkpoints

pytestmark = pytest.mark.slow
QUICK = "model.train --network first-order@narrow --crop 32 --batch 2"


def test_training_learns_and_a_killed_run_ends_with_the_same_weights(cli, tmp_path):
    line = f"{QUICK} --data gratings --steps 80 --batch 6 --out"
    command = [sys.executable, "-m", *line.split()]
    cli(line, "plain")
    with subprocess.Popen([*command, tmp_path / "killed"]) as run:
        while run.poll() is None and not (tmp_path / "killed/state.safetensors").exists():
            time.sleep(0.02)
        run.kill()
    assert checkpoints.read(tmp_path / "killed/state.safetensors")[1]["step"] < 80
    cli(line, "killed")
    plain, killed = (checkpoints.read_tensors(tmp_path / name / "weights.safetensors") for name in ("plain", "killed"))
    assert all(torch.equal(plain[name], killed[name]) for name in plain)
    errors = [point["validation_error"] for point in json.loads((tmp_path / "plain/history.json").read_text())]
    assert min(errors) < 0.75 * errors[0]


def test_muons_update_has_singular_values_near_one():
    torch.manual_seed(0)
    values = torch.linalg.svdvals(orthogonalise(torch.randn(60, 20) * torch.logspace(0, -1, 20)))
    assert 0.6 < values.min() <= values.max() < 1.25


def test_turned_mirrored_and_reversed_samples_keep_true_labels(tmp_path):
    generate(StimulusSettings(stimuli="gratings", size=(64, 48), speed=(2, 2)), tmp_path, 3)
    source, rng = Stored(Dataset(tmp_path)), np.random.default_rng(0)
    for _ in range(24):
        sample = source.draw(rng, 40, validation=False)
        now, after = sample.frames[7:9].astype(np.float32)
        grid = np.indices((40, 40), np.float32)[::-1].transpose(1, 2, 0)
        left = cv2.remap(after, grid + sample.flow, None, cv2.INTER_CUBIC) - now
        assert np.abs(left)[5:-5, 5:-5].mean() < 0.15 * np.abs(after - now).mean()


def test_a_teacher_labels_video_and_a_checkpoint_is_the_start(cli, tmp_path, pan):
    (tmp_path / "video").mkdir()
    for t, frame in enumerate(pan(2, 0, frames=4)):
        cv2.imwrite(str(tmp_path / f"video/{t}.png"), frame)
    options = "model.train --steps 2 --batch 1 --crop 32 --learning-rate 1e-6 --data video=2 --data shapes --out run"
    assert cli(options).refused("--teacher")
    assert cli(f"{options} --teacher ours --start ours").status == 0
    assert np.median(Dataset(tmp_path / "run/labelled/0")[0].flow[1, ..., 0]) == pytest.approx(2, abs=0.7)
    tuned = model.load(tmp_path / "run/weights.safetensors")
    assert tuned(pan(2, 0)) == pytest.approx(model.load()(pan(2, 0)), abs=0.1)


def test_raft_trains_through_the_same_loop(cli, tmp_path, pan):
    assert cli("model.train --network raft_small@2 --steps 2 --batch 1 --no-curriculum --out run").status == 0
    assert np.isfinite(model.load(tmp_path / "run/weights.safetensors")(pan(1, 1))).all()


def test_a_users_network_trains(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import torch\n"
        "def network():\n"
        "    return torch.nn.Sequential(torch.nn.Flatten(1, 2), torch.nn.Conv2d(48, 2, 3, padding=1))\n"
    )
    assert cli("model.train --network mine.py:network --steps 2 --batch 1 --crop 32 --out run").status == 0
    assert checkpoints.read_tensors(tmp_path / "run/weights.safetensors")["1.weight"].shape == (2, 48, 3, 3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--network nothing", "unknown network"),
        ("--data nothing", "unknown data"),
        ("--data layers=heavy", "not a number"),
        ("--data held-out", "testing alone"),
        ("--start ours", "another network"),
        ("--steps 0", "steps"),
        ("--device abacus", "abacus"),
    ],
)
def test_a_bad_recipe_writes_nothing(options, cause, cli, tmp_path):
    cli("generators --stimuli second-order --size 64 --frames 2 --scenes 1 --out held-out")
    assert cli(f"{QUICK} {options} --out run").refused(cause)
    assert not (tmp_path / "run").exists()


def test_another_recipe_cannot_take_a_runs_folder(cli):
    assert cli(f"{QUICK} --steps 1 --out run").status == 0
    assert cli(f"{QUICK} --steps 2 --out run").refused("another run", "steps")
