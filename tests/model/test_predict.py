import av
import cv2
import numpy as np
import pytest


@pytest.fixture
def frames(tmp_path, pan):
    (folder := tmp_path / "my fràmes").mkdir()
    for t, frame in enumerate(pan(2, -1, frames=12, height=61, width=75)):
        cv2.imwrite(str(folder / f"frame_{t}.png"), frame)
    return folder


def test_a_folder_becomes_flo_files_and_a_video(frames, cli, tmp_path):
    assert cli("model.predict --out flow", frames).status == 0
    flows = [cv2.readOpticalFlow(str(path)) for path in sorted(tmp_path.glob("flow/*.flo"))]
    assert len(flows) == 11
    for flow in flows:
        assert flow.shape == (61, 75, 2) and np.median(flow, axis=(0, 1)) == pytest.approx((2, -1), abs=0.05)
    with av.open(tmp_path / "flow/flow.mp4") as video:
        shown = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    footage = cv2.imread(str(frames / "frame_3.png"))[..., ::-1].astype(int)
    assert len(shown) == 11 and np.abs(shown[3][20:81, :75] - footage).mean() < 14
    assert cli("model.predict --out flow", frames).refused("not an empty folder")


def test_the_gates_maps_are_written_on_request(frames, cli, tmp_path):
    assert cli("model.predict --gate --model first-order --out flow", frames).refused("a model with a gate")
    assert cli("model.predict --gate --out flow", frames).status == 0
    maps = np.stack([cv2.imread(str(path), 0) for path in tmp_path.glob("flow/gate/*.png")])
    assert maps.shape == (11, 61, 75) and maps.mean() < 10


def test_faint_twelve_bit_frames_give_their_motion(frames, cli, tmp_path):
    for path in frames.iterdir():
        cv2.imwrite(str(path), 1900 + (cv2.imread(str(path), 0) * 1.5).astype(np.uint16))
    assert cli("model.predict --out flow", frames).status == 0
    flow = cv2.readOpticalFlow(str(tmp_path / "flow/frame_0005.flo"))
    assert np.median(flow, axis=(0, 1)) == pytest.approx((2, -1), abs=0.1)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda last: cv2.imwrite(str(last), np.zeros((40, 40), np.uint8)), "differ in size"),
        (lambda last: last.write_bytes(last.read_bytes()[:500]), "frame_11.png is not a readable picture"),
        (lambda last: [path.unlink() for path in list(last.parent.iterdir()) if path != last], "at least two"),
    ],
)
def test_bad_frames_leave_nothing_behind(spoil, cause, frames, cli, tmp_path):
    spoil(frames / "frame_11.png")
    assert cli("model.predict --out flow", frames).refused(cause)
    assert list(tmp_path.iterdir()) == [frames]
