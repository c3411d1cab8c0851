import json

import cv2
import numpy as np
import pytest

from benchmark.adapters.classical import dis
from benchmark.lab.gradient_detector import gradient_motion
from benchmark.scoring import score
from generators.generate import generate
from generators.scenes.settings import SceneSettings
from multiorder.errors import InputError

OWN = """
import cv2, pathlib
from benchmark import SCALE
import net.cfg

def predict(frames):
    here = pathlib.Path(__file__).parent
    (here / "net/settings.yaml").read_text()
    if len(frames[0]) == 512:
        with open(here / "calls", "a") as calls:
            calls.write("x")
        if (here / "stop").exists() and len((here / "calls").read_text()) == 3:
            raise RuntimeError("out of memory")
    before, after = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames[7:9])
    return SCALE * cv2.DISOpticalFlow.create(2).calc(before, after, None) + float((here / "weights").read_text())
"""


@pytest.mark.slow
@pytest.mark.download
def test_ours_sees_what_people_see_and_farneback_does_not(cli, tmp_path):
    ran = cli("benchmark.score --model ours --model farneback --out r.json")
    assert "human ceiling" in ran.out and "replicas" in ran.out
    ours, farneback = json.loads((tmp_path / "r.json").read_text())["results"]
    assert ours["summary"]["r_human"] > 0.97 and 0.9 < ours["summary"]["gain"] < 1.1
    assert all(group["r_human"] > 0.95 for group in ours["groups"].values())
    assert farneback["summary"]["r_gt"] < 0.3
    assert ours["differences"]["farneback"]["intervals"]["summary"]["r_human"][0] > 0.5
    assert len(ours["predictions"]) == 280 and len(ours["provenance"]["weights_hash"]) == 64


@pytest.mark.slow
def test_the_shortcut_works_on_still_ground_alone(short):
    easy, hard = score(["change-centroid"], [short("second-order-synthetic", 12), short("second-order-hard", 12)])
    assert easy.summary["r_gt"] > 0.8 and hard.summary["r_gt"] < 0.35


@pytest.mark.download
def test_kittis_probes_line_up_with_its_frames():
    classical, ours = score(["dis", "ours"], "kitti-sample")
    assert classical.summary["r_gt"] > 0.99 and ours.summary["r_gt"] > 0.99


@pytest.fixture
def project(tmp_path):
    """A user's folder, whose module names collide with ours."""
    (tmp_path / "net").mkdir()
    files = {
        "model.py": OWN,
        "benchmark.py": "SCALE = 1",
        "weights": "0",
        "net/cfg.py": "A = 1",
        "net/settings.yaml": "",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return f"{tmp_path / 'model.py'}:predict"


def test_a_users_model_py_scores_as_the_same_code_of_ours(project, short):
    theirs, ours = score([project, "dis"], [short("second-order-novel", 1)])
    assert theirs.predictions == ours.predictions


@pytest.mark.parametrize(
    ("changed", "calls"), [(None, 5), ("weights", 7), ("benchmark.py", 7), ("net/cfg.py", 7), ("net/settings.yaml", 7)]
)
def test_an_interrupted_run_goes_on_unless_the_model_changed(changed, calls, project, short, tmp_path):
    suite = short("second-order-novel", 1)
    (tmp_path / "stop").touch()
    with pytest.raises(InputError, match="out of memory"):
        score([project], [suite])
    if changed:
        (tmp_path / changed).write_text((tmp_path / changed).read_text() + ".01")
    (resumed,) = score([project], [suite])
    assert len((tmp_path / "calls").read_text()) == calls
    assert resumed.predictions == score([project], [suite])[0].predictions


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda flow: flow.transpose(2, 0, 1), "axis of u and v last"),
        (lambda flow: flow[::8, ::8], "shape"),
        (lambda flow: None, "no array"),
        (lambda flow: (flow, flow[..., 0]), "tuple of 2"),
        (lambda flow: {"flow": flow}, "dict of 1"),
        (lambda flow: flow * np.nan, "NaN"),
        (lambda flow: flow[..., ::-1], "axes swapped"),
        (lambda flow: -flow, "backward flow"),
        (lambda flow: flow * (1, -1), "y must point down"),
        (lambda flow: flow / 8, "wrong scale"),
        (lambda flow: flow / (256, 192), "wrong scale"),
    ],
)
def test_a_broken_convention_is_named(mistake, cause, short):
    with pytest.raises(InputError, match=cause):
        score({"mine": lambda frames: mistake(dis(frames))}, [short("second-order-novel", 1)])


@pytest.mark.parametrize("first", [0, 6, 8, 14])
def test_a_model_that_reads_another_pair_is_told_which_to_read(first, short):
    with pytest.raises(InputError, match=rf"from frames\[{first}\] to .* here 7"):
        score({"mine": lambda frames: dis(frames[first : first + 2])}, [short("second-order-novel", 1)])


def test_a_model_that_averages_over_time_passes_the_check(footage):
    def averaged(frames):
        return np.mean([dis(frames[t : t + 2]) for t in range(len(frames) - 1)], axis=0)

    assert score({"mine": averaged}, [str(footage)])[0].summary["epe_gt"] < 0.1


def test_a_tensor_of_bfloat16_with_gradients_is_accepted_and_a_prompt_explained(footage, cli, tmp_path):
    (tmp_path / "net.py").write_text(
        "import torch\n"
        "half = lambda frames: torch.ones(*frames.shape[1:3], 2, dtype=torch.bfloat16, requires_grad=True) * 2\n"
        "asks = lambda frames: input('Download the weights? ')\n"
    )
    namespace = {}
    exec((tmp_path / "net.py").read_text(), namespace)
    for models in ({"half": namespace["half"]}, [f"{tmp_path / 'net.py'}:half"]):
        assert score(models, [str(footage)])[0].summary["epe_gt"] == 2
    assert cli("benchmark.score --model net.py:asks --suite mine").refused("Download the weights?", "asked for input")


def test_unknown_pixels_are_left_out(footage):
    flow = np.full((96, 128, 2), (2, 0), np.float32)
    flow[:9, :, 0], flow[-9:, :, 1] = 1.6e9, np.nan
    cv2.writeOpticalFlow(str(footage / "flow/2.flo"), flow)
    (result,) = score({"still": lambda frames: np.zeros((*frames.shape[1:3], 2))}, [str(footage)])
    assert result.summary["epe_gt"] == 2


def test_deep_frames_reach_a_users_model_as_bytes(footage):
    for path in footage.glob("frames/*"):
        cv2.imwrite(str(path), cv2.imread(str(path)).astype(np.uint16) * 16)
    assert all(result.summary["epe_gt"] < 0.1 for result in score(["dis", "ours"], [str(footage)]))


def test_a_weak_model_still_runs(short):
    weak = {"slow": lambda frames: 0.4 * dis(frames), "blind": lambda frames: np.zeros((*frames.shape[1:3], 2))}
    assert [result.summary["gain"] != 0 for result in score(weak, [short("second-order-novel", 1)])] == [True, False]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--model nothing", "unknown model 'nothing'"),
        ("--model ours:v9", "unknown stage"),
        ("--model none.py:predict", "no file"),
        ("--model dis --suite nothing", "unknown suite"),
        ("--model published:dual-final", "second-order-original"),
        ("", "at least one"),
    ],
)
def test_a_bad_option_writes_nothing(options, cause, cli, tmp_path):
    assert cli(f"benchmark.score --suite second-order-novel --out r.json {options}").refused(cause)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_dataset_is_scored_by_material_and_occlusion(tmp_path):
    from generators.dataset import Dataset

    generate(SceneSettings(variants=("glass",), preset="training", size=(64, 64), frames=3), tmp_path, 1)
    (clip,) = Dataset(tmp_path)
    (result,) = score({"still": lambda frames: np.zeros((*frames.shape[1:3], 2))}, [str(tmp_path)])
    speed = np.linalg.norm(clip.flow[1], axis=2)
    assert result.summary["epe_gt"] == pytest.approx(speed.mean()) and result.summary["r_gt"] is None
    assert result.groups["material glass"]["epe_gt"] == pytest.approx(speed[clip.mask[1] > 0].mean())
    assert result.groups["pixels occluded"]["epe_gt"] == pytest.approx(speed[clip.occlusion[1] > 0].mean())


def test_the_leak_detector_finds_luminance_motion(pan):
    frames = pan(1, -1, height=400, width=400)
    assert gradient_motion(frames, np.array([200, 200]), 8) == pytest.approx((1, -1), abs=0.05)


@pytest.mark.slow
def test_the_leak_audit_finds_little_luminance_motion_in_the_modulations(short):
    from benchmark.lab import gradient_detector

    table = gradient_detector.audit(short("second-order-synthetic", 4))
    gains = [float(cell) for row in table.rows for name, cell in zip(table.header, row, strict=True) if "gain" in name]
    assert len(gains) >= 14 and 0 < max(gains) < 0.2


@pytest.mark.slow
@pytest.mark.download
def test_the_report_stands_alone_and_keeps_names_as_text(page, cli, tmp_path):
    (tmp_path / "<b>.py").write_text("from benchmark.adapters.classical import dis")
    assert cli("benchmark.score --suite kitti-sample --model ours --model <b>.py:dis --report r.html").status == 0
    page.goto((tmp_path / "r.html").as_uri())
    assert "<b>.py:dis" in page.inner_text("body") and not page.locator("b").count()
    assert page.evaluate("[...document.images].filter((image) => image.naturalWidth > 100).length") >= 9
