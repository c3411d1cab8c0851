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
        assert flow.shape == (61, 75, 2) and np.median(flow, axis=(0, 1)) == pytest.approx((2, -1), abs=1)
    with av.open(tmp_path / "flow/flow.mp4") as video:
        assert len(list(video.decode(video=0))) == 11
    assert cli("model.predict --out flow", frames).refused("not an empty folder")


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
