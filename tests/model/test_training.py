import json
import os
import shutil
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
from generators.stimuli.training.plain import gratings
from model.network import factory
from model.training.data.batches import Batches
from model.training.data.camera import Filmed
from model.training.data.painted import PAINTED, Painted
from model.training.data.sample import Request
from model.training.data.stored import Stored
from model.training.objectives import objective
from model.training.optimiser import orthogonalise
from model.training.recipe import Recipe
from model.weights import checkpoints, names

pytestmark = pytest.mark.slow
QUICK = "model.train --network first-order@narrow --crop 32 --batch 2"


def test_training_learns_and_a_killed_run_ends_with_the_same_weights(cli, tmp_path):
    line = f"{QUICK} --data gratings --steps 160 --batch 6 --out"
    command = [sys.executable, "-m", *line.split()]
    cli(line, "plain")
    with subprocess.Popen([*command, tmp_path / "killed"]) as run:
        while run.poll() is None and not (tmp_path / "killed/state.safetensors").exists():
            time.sleep(0.02)
        run.kill()
    assert checkpoints.read(tmp_path / "killed/state.safetensors")[1]["step"] < 160
    cli(line, "killed")
    plain, killed = (checkpoints.read_tensors(tmp_path / name / "weights.safetensors") for name in ("plain", "killed"))
    assert all(torch.equal(plain[name], killed[name]) for name in plain)
    errors = [point["validation_error"] for point in json.loads((tmp_path / "plain/history.json").read_text())]
    assert min(errors) < 0.5 * errors[0]


def test_muons_update_has_singular_values_near_one():
    torch.manual_seed(0)
    values = torch.linalg.svdvals(orthogonalise(torch.randn(60, 20) * torch.logspace(0, -1, 20)))
    assert 0.6 < values.min() <= values.max() < 1.25


def test_turned_mirrored_and_reversed_samples_keep_true_labels(tmp_path):
    generate(StimulusSettings(stimuli="gratings", size=(64, 48), speed=(2, 2)), tmp_path, 3)
    source, rng = Stored(Dataset(tmp_path)), np.random.default_rng(0)
    for _ in range(24):
        sample = source.draw(rng, Request(40, 16))
        now, after = sample.frames[7:9].astype(np.float32)
        grid = np.indices((40, 40), np.float32)[::-1].transpose(1, 2, 0)
        left = cv2.remap(after, grid + sample.flow, None, cv2.INTER_CUBIC) - now
        assert np.abs(left)[5:-5, 5:-5].mean() < 0.15 * np.abs(after - now).mean()


@pytest.mark.parametrize("frames", [2, 16])
def test_filming_adds_a_motion_and_keeps_true_labels(frames):
    source, rng = Filmed(Painted(gratings, (0, 0.5))), np.random.default_rng(0)
    grid, speeds = np.indices((96, 96), np.float32)[::-1].transpose(1, 2, 0), []
    for _ in range(12):
        sample = source.draw(rng, Request(96, frames))
        now, after = sample.frames[frames // 2 - 1 :][:2].astype(np.float32)
        left = (cv2.remap(after, grid + sample.flow, None, cv2.INTER_CUBIC) - now)[24:-24, 24:-24]
        assert np.abs(left).mean() < 2.5 + 0.1 * np.abs(after - now).mean()
        speeds.append(np.abs(sample.flow).max())
    assert max(speeds) > 20 / frames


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


def test_a_users_network_trains_beside_their_own_model_py(cli, tmp_path):
    (tmp_path / "mine.py").write_text("from model import Net as network")
    (tmp_path / "model.py").write_text(
        "import torch\n"
        "def Net():\n"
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
        ("--data held-out/blur/scene_00000 --teacher ours", "testing alone"),
        ("--start ours", "another network"),
        ("--freeze fine", "--start"),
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


def test_the_three_parts_train_apart_and_join(cli, tmp_path, pan):
    common = "model.train --steps 2 --batch 1 --crop 48 --data clutter"
    assert cli(f"{common} --network fine --out fine").status == 0
    assert (
        cli(
            f"{common} --start dual-non-diffuse --start fine/weights.safetensors --freeze v1mt --freeze fine --out all"
        ).status
        == 0
    )
    joined = checkpoints.read_tensors(tmp_path / "all/weights.safetensors")
    for part in (names.shipped()["dual-non-diffuse"], tmp_path / "fine/weights.safetensors"):
        assert all(torch.equal(tensor.float(), joined[name]) for name, tensor in checkpoints.read_tensors(part).items())
    assert model.load(tmp_path / "all/weights.safetensors").gate(pan(1, 0)).shape == (96, 128)


@pytest.mark.parametrize("crop", [33, 50, 59, 97])
def test_any_crop_trains(crop):
    for name in ("first-order@narrow", "fine", "gated@narrow"):
        trainee = objective(factory.build(factory.describe(name)))
        batch = Batches(Recipe(crop=crop, batch=1, curriculum=False), [(PAINTED["clutter"], 1)], trainee.request)[0]
        assert trainee.loss(trainee(batch.frames, batch.cue_conflict), batch).isfinite()


@pytest.mark.parametrize(
    "options", ["--stimuli gabor", "--stimuli contrast-modulated", "--stimuli layers --split test"]
)
def test_data_for_testing_is_refused(options, cli, tmp_path):
    cli(f"generators {options} --size 32 --frames 4 --scenes 1 --out d")
    for data in ("d", f"d/{Dataset(tmp_path / 'd').variants[0]}"):
        assert cli(f"{QUICK} --data {data} --steps 1 --out run").refused("testing alone")


def test_a_name_that_is_both_a_family_and_a_folder_is_refused(cli):
    cli("generators --stimuli layers --size 32 --frames 4 --scenes 1 --out shapes")
    assert cli(f"{QUICK} --steps 1 --data shapes --out run").refused("painted:shapes", "./shapes")
    assert cli(f"{QUICK} --steps 1 --data painted:shapes --data ./shapes --out run").status == 0


def test_a_rerun_restores_moved_weights_and_refuses_replaced_data(cli, tmp_path):
    make, line = (
        "generators --stimuli layers --size 32 --frames 4 --scenes 2 --out d",
        f"{QUICK} --steps 3 --data d --out run",
    )
    cli(make)
    cli(line)
    moved = (tmp_path / "run/weights.safetensors").rename(tmp_path / "moved.safetensors")
    assert (tmp_path / cli(line).out.strip()).read_bytes() == moved.read_bytes()
    shutil.rmtree(tmp_path / "d")
    cli(f"{make} --seed 1")
    assert cli(line).refused("have changed")


def test_one_scene_is_validated_on_other_frames_and_unknown_flow_is_left_out(footage, cli, tmp_path):
    for t, path in enumerate(sorted(footage.glob("frames/*"))):
        cv2.imwrite(str(path), np.full((96, 128), t, np.uint8))
    for path in footage.glob("flow/*"):
        cv2.writeOpticalFlow(str(path), np.resize(np.float32([2, 0, 2, 0, 1e10, 1e10]), (96, 128, 2)))
    source, rng = Stored(Dataset(footage)), np.random.default_rng(0)
    trained, held = (
        {level for _ in range(20) for level in np.unique(source.draw(rng, Request(32, 16, validation=kind)).frames)}
        for kind in (False, True)
    )
    assert len(trained) == 4 and len(held) == 2 and not trained & held
    assert cli(f"{QUICK} --steps 2 --no-curriculum --data mine --out run").status == 0
    assert json.loads((tmp_path / "run/history.json").read_text())[0]["validation_error"] < 5


def test_two_devices_train_under_one_slurm_task(start, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import os, pathlib, torch\n"
        "class network(torch.nn.Conv2d):\n"
        "    def __init__(self): super().__init__(3, 2, 1)\n"
        "    def forward(self, clip):\n"
        "        pathlib.Path(f'{os.getpid()}.pid').touch()\n"
        "        return super().forward(clip[:, 7])\n"
    )
    slurm = {
        "SLURM_NTASKS": "1",
        "SLURM_JOB_NAME": "job",
        "SLURM_PROCID": "0",
        "SLURM_LOCALID": "0",
        "SLURM_NODEID": "0",
    }
    line = "model.train --network mine.py:network --steps 2 --batch 1 --crop 32 --device cpu --devices 2 --out run"
    run = start(line, env=os.environ | slurm)
    printed = str(run.communicate())
    assert run.returncode == 0 and len(list(tmp_path.glob("*.pid"))) == 2
    assert printed.count("Training  50%") == 1


def test_workers_change_no_weight_and_need_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(
        "from model.training.recipe import Recipe\n"
        "from model.training.run import train\n"
        "for workers in (0, 2):\n"
        "    train(Recipe(network='raft_small@1', steps=2, batch=1), str(workers), 'cpu', workers=workers)\n"
    )
    subprocess.run([sys.executable, "script.py"], cwd=tmp_path, check=True, capture_output=True)
    torch.testing.assert_close(
        *(checkpoints.read_tensors(tmp_path / run / "weights.safetensors") for run in "02"), rtol=0, atol=0
    )
