import av
import cv2
import numpy as np
import pytest
from PIL import Image

from multiorder.errors import InputError
from multiorder.media.numbering import frame_files
from multiorder.media.video import Video


def encode(path, frames, codec, times=None, turn=None, pixels=None, **options):
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream(codec, 30)
        stream.cctx.height, stream.cctx.width = frames.shape[1:3]
        stream.cctx.pix_fmt = pixels or "yuv420p"
        if turn:
            stream.set_display_rotation(turn[0], hflip=turn[1])
        for frame, time in zip(frames, times or range(len(frames)), strict=True):
            picture = av.VideoFrame.from_ndarray(frame, format=pixels or "rgb24")
            picture.pts = time
            container.mux(stream.encode(picture))
        container.mux(stream.encode())


def read(path):
    return np.stack(list(Video(path)))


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


def test_a_video_trimmed_without_re_encoding_starts_where_it_was_cut(tmp_path, pan):
    frames = pan(3, 1, frames=20)
    encode(tmp_path / "whole.mp4", frames, "libx264")
    with av.open(tmp_path / "whole.mp4") as source, av.open(tmp_path / "cut.mp4", "w") as cut:
        stream = cut.add_stream_from_template(source.streams.video[0])
        for packet in source.demux():
            if packet.size:
                early = 5 * packet.duration
                packet.pts, packet.dts, packet.stream = packet.pts - early, packet.dts - early, stream
                cut.mux(packet)
    assert len(Video(tmp_path / "cut.mp4")) == 15
    assert (read(tmp_path / "cut.mp4") == read(tmp_path / "whole.mp4")[5:]).all()


@pytest.mark.parametrize("name", ["a.avi", "a.mp4", "a.mkv"])
def test_a_varying_frame_rate_loses_no_frame(name, tmp_path, pan):
    with av.open(tmp_path / name, "w") as container:
        stream = container.add_stream("mpeg4", 600, width=128, height=96)
        for frame, time in zip(pan(2, 0, frames=6), (0, 20, 40, 140, 160, 300), strict=True):
            picture = av.VideoFrame.from_ndarray(frame, format="rgb24")
            picture.pts = time
            for packet in stream.encode(picture):
                packet.duration = 20
                container.mux(packet)
    video = Video(tmp_path / name)
    assert len(video) == len(list(video)) == 6 and video.rate == pytest.approx(10, rel=0.15)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_video_is_read_as_it_is_displayed(degrees, mirrored, tmp_path, pan):
    frames = pan(2, 1, frames=3)
    encode(tmp_path / "a.mp4", frames, "libx264", turn=(degrees, mirrored))
    shown = np.rot90(frames, degrees // 90, axes=(1, 2))[:, :, :: -1 if mirrored else 1]
    assert np.abs(read(tmp_path / "a.mp4") - shown.astype(int)).mean() < 14


def save_stack(path, pages):
    assert cv2.imwritemulti(str(path), list(pages))


@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize("kind", ["grey.png", "colour.png", "colour.ppm", "stack.tif", "grey.mkv"])
def test_deep_frames_keep_their_precision_and_share_one_white(kind, bits, tmp_path):
    white = 2**bits - 1
    frames = np.random.default_rng(0).integers(white + 1, size=(3, 32, 40, 3), dtype=np.uint16)
    frames[0] //= 8
    frames = frames if "colour" in kind else frames[..., :1].repeat(3, axis=3)
    stored = frames[..., ::-1] if "colour" in kind else np.ascontiguousarray(frames[..., 0])
    if kind == "stack.tif":
        save_stack(tmp_path / kind, stored)
    elif kind == "grey.mkv":
        encode(tmp_path / kind, stored, "ffv1", pixels="gray16le")
    else:
        for t, frame in enumerate(stored):
            cv2.imwrite(str(tmp_path / f"{t}{kind}"), frame)
    source = tmp_path / kind if (tmp_path / kind).exists() else tmp_path
    assert np.abs(read(source) * white - frames).max() < 0.01 + 2 * (kind == "grey.mkv")


def test_every_page_of_every_stack_is_a_frame(tmp_path):
    pages = np.linspace(0, 1, 21)[:, None, None] * np.ones((32, 32))
    save_stack(tmp_path / "part1.tif", pages[:19])
    save_stack(tmp_path / "part2.TIFF", pages[19:])
    assert len(Video(tmp_path)) == 21 and read(tmp_path)[..., 0] == pytest.approx(pages)
    assert len(Video(tmp_path / "part2.TIFF")) == 2


def test_frames_come_in_numeric_order_whatever_their_kind(tmp_path):
    cv2.imwrite(str(tmp_path / "frame_8.png"), np.full((4, 4), 10, np.uint8))
    cv2.imwrite(str(tmp_path / "Frame_9.png"), np.full((4, 4, 4), 20, np.uint8))
    cv2.imwrite(str(tmp_path / "frame_10.png"), np.full((4, 4), 30 * 257, np.uint16))
    cv2.imwrite(str(tmp_path / "frame_11.png"), np.full((4, 4, 3), 40 * 257, np.uint16))
    (tmp_path / "._frame_1.png").write_text("a Mac's leftover")
    assert [frame[0, 0].tolist() for frame in Video(tmp_path)] == [[level] * 3 for level in (10, 20, 30, 40)]


@pytest.mark.parametrize(
    "names",
    [
        "t_0.0 t_0.25 t_0.5 t_0.75 t_1 t_1.25",
        "0 33 67 100 133",
        "5 10 15 20",
        "2026.9.30 2026.10.1 2026.10.2",
        "cam2_120058 cam2_120059 cam2_120100",
        "a b c",
    ],
)
def test_names_are_ordered_as_a_person_reads_them(names, tmp_path):
    for name in names.split():
        (tmp_path / f"{name}.png").touch()
    assert [path.stem for path in frame_files(tmp_path)] == names.split()


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("f0.png f0.jpg f1.png f1.jpg", "the same frame"),
        ("f0.png f1.png f3.png", "gap between f1.png and f3.png"),
        ("t0.1.png t0.2.png t0.3.png t0.5.png", "gap"),
        ("left0.png left1.png right0.png right1.png", "one sequence"),
        ("f0.png f1.png preview.png", "one sequence"),
    ],
)
def test_an_order_in_doubt_is_refused(names, cause, tmp_path):
    for name in names.split():
        Image.new("L", (32, 32)).save(tmp_path / name)
    with pytest.raises(InputError, match=cause):
        Video(tmp_path)
