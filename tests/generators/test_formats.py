import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from generators.scenes.occlusion import find_occlusion
from multiorder.errors import InputError
from multiorder.media import flow_files, pictures

SIDES = st.integers(1, 9)


@given(flow=arrays(np.float32, st.tuples(SIDES, SIDES, st.just(2)), elements=st.floats(-1e4, 1e4, width=32)))
def test_flo_files_agree_with_opencv(flow, tmp_path_factory):
    path = tmp_path_factory.mktemp("flo") / "a.flo"
    path.write_bytes(flow_files.encode_flow(flow))
    assert (cv2.readOpticalFlow(str(path)) == flow).all() and (flow_files.read_flow(path) == flow).all()


@given(length=st.integers(0, 12 + 8 * 6 - 1))
def test_a_truncated_flo_file_is_refused(length, tmp_path_factory):
    path = tmp_path_factory.mktemp("flo") / "a.flo"
    path.write_bytes(flow_files.encode_flow(np.ones((2, 3, 2)))[:length])
    with pytest.raises(InputError, match="not a whole"):
        flow_files.read_flow(path)


@given(arrays(np.uint8, st.tuples(SIDES, SIDES, st.just(3))))
def test_pictures_survive_png(picture):
    assert (pictures.decode_picture(pictures.encode_png(picture), "picture") == picture).all()


def test_depth_is_never_unpickled(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}]), allow_pickle=True)
    with pytest.raises(InputError):
        flow_files.read_depth(tmp_path / "a.npy")


def test_a_moving_square_hides_the_ground_ahead_of_it():
    masks = np.zeros((2, 20, 20), np.uint8)
    masks[0, 5:10, 5:10] = masks[1, 5:10, 8:13] = 1
    forward, backward = masks[0][..., None] * (3.0, 0), masks[1][..., None] * (-3.0, 0)
    hidden = find_occlusion(forward, masks[0], backward, masks[1]) > 0
    assert hidden[6:9, 10:12].all()
    assert not (hidden & ~((masks[1] > 0) & (masks[0] == 0))).any()
