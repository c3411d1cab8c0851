import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from benchmark.results import read_results
from benchmark.scoring import score
from generators.dataset import Dataset
from generators.scenes import environment
from multiorder.__main__ import COMMANDS

FORMAT_1 = Path(__file__).with_name("format1")


def test_files_of_format_1_open_whole():
    (clip,) = Dataset(FORMAT_1 / "dataset")
    assert [len(array) for array in (clip.frames, clip.mask, clip.depth)] == [3] * 3
    assert [len(array) for array in (clip.flow, clip.flow_backward, clip.occlusion)] == [2] * 3
    results = read_results(FORMAT_1 / "result.json")
    assert [r.model_dump(mode="json") for r in results] == json.loads((FORMAT_1 / "result.json").read_text())["results"]
    (again,) = score([str(FORMAT_1 / "weights.safetensors")], [str(FORMAT_1 / "dataset")])
    assert again.summary == pytest.approx(results[0].summary, abs=1e-3)


def test_the_console_script_ignores_a_users_modules(tmp_path):
    (tmp_path / "benchmark").mkdir()
    for name in ("model.py", "generators.py", "benchmark/__init__.py"):
        (tmp_path / name).write_text("raise SystemExit('not this one')")
    script = Path(sys.executable).with_name("multiorder")
    command = [script, "score", "--model", "change-centroid", "--suite", FORMAT_1 / "dataset"]
    assert "epe_gt" in subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout


def test_no_command_imports_a_heavy_library_for_its_help():
    modules = ["leaderboard.__main__", *(function.partition(":")[0] for function in COMMANDS.values())]
    code = f"import sys, {', '.join(modules)}; print(sorted({{'numpy', 'torch'}} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_a_missing_extra_names_its_install_command(cli, monkeypatch, tmp_path):
    for module in ("ptlflow", "docker", "distributed"):
        monkeypatch.setitem(sys.modules, module, None)
    assert cli("generators --materials paired --container").refused("pip install '.[container]'")
    assert cli("generators --stimuli shapes --scheduler tcp://127.0.0.1:1").refused("pip install '.[cluster]'")
    peer = cli("benchmark.score --model raft --suite second-order-novel")
    assert peer.refused("pip install '.[baselines]'", "--no-deps")
    assert not list(tmp_path.iterdir())


def test_a_renderer_that_cannot_be_installed_gives_the_cause_and_is_tried_again(cli, monkeypatch, tmp_path):
    folder = tmp_path / "blender"
    monkeypatch.setattr(environment, "FOLDER", folder)
    monkeypatch.setattr(environment, "INTERPRETER", folder / "bin/python")
    monkeypatch.setattr(environment, "RECORD", folder / "requirements.txt")
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "cache"))
    for _ in range(2):
        run = cli("generators --materials paired --out scenes")
        assert run.status == 1 and "cannot install the renderer" in run.err and "network" in run.err.lower()
    assert not (tmp_path / "scenes").exists()


def test_the_help_says_what_each_command_does(cli):
    lines = dict(re.findall(r"^  (\w+) +(.+)", cli("multiorder --help").out.split("Commands:\n")[1], re.MULTILINE))
    assert list(lines) == [*COMMANDS, "leaderboard"] and "Score flow models" in lines["score"]
    assert not [name for name, text in lines.items() if text.endswith("...")]
    assert "--saw-second-order" in cli("multiorder leaderboard submit --help").out
