import av
import cv2
import numpy as np
import pytest
from PIL import Image

from multiorder.errors import InputError
from multiorder.media.video import Video


def encode(path, frames, codec, **options):
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream(codec, 30)
        stream.cctx.height, stream.cctx.width = frames.shape[1:3]
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux(stream.encode())


WRITERS = {
    "a.mp4": lambda path, frames: encode(path, frames, "libx264"),
    "streaming.mp4": lambda path, frames: encode(path, frames, "libx264", movflags="faststart"),
    "a.mkv": lambda path, frames: encode(path, frames, "libx264"),
    "a.avi": lambda path, frames: encode(path, frames, "mpeg4"),
    "a.gif": lambda path, frames: Image.fromarray(frames[0]).save(
        path, save_all=True, append_images=list(map(Image.fromarray, frames[1:])), duration=40
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_video_is_read_whole_or_refused(name, tmp_path, pan):
    frames, path = pan(3, 1, frames=30), tmp_path / name
    WRITERS[name](path, frames)
    read = np.stack(list(Video(path)))
    assert read.shape == frames.shape and np.abs(read - frames.astype(int)).mean() < 14
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    with pytest.raises(InputError, match="truncated"):
        list(Video(path))


def test_frames_come_in_numeric_order_whatever_their_kind(tmp_path):
    cv2.imwrite(str(tmp_path / "frame_1.png"), np.full((4, 4), 10, np.uint8))
    cv2.imwrite(str(tmp_path / "Frame_2.png"), np.full((4, 4, 4), 20, np.uint8))
    cv2.imwrite(str(tmp_path / "frame_10.png"), np.full((4, 4), 30 * 257, np.uint16))
    cv2.imwrite(str(tmp_path / "frame_11.png"), np.full((4, 4, 3), 40 * 257, np.uint16))
    (tmp_path / "._frame_1.png").write_text("a Mac's leftover")
    assert [frame[0, 0].tolist() for frame in Video(tmp_path)] == [[level] * 3 for level in (10, 20, 30, 40)]
