"""A folder of a user's clips as a suite, with one probe in each."""

import hashlib
import re
from collections import Counter
from pathlib import Path

import numpy as np

from benchmark.data.probes import CLIP_COLUMNS, Probes
from benchmark.data.spreadsheet import plain
from benchmark.suites.probed import ProbedSuite
from generators.dataset import Dataset, find_root
from multiorder import run_folder
from multiorder.errors import InputError
from multiorder.media import pictures
from multiorder.media.clips import middle_frame
from multiorder.media.video import VIDEO_SUFFIXES, Video

UNKNOWN = (np.nan, np.nan)


def own_clips(name: str) -> ProbedSuite:
    """A dataset, whose clips are named ``scene`` or ``variant/scene``; or a folder of videos and folders of frames."""
    clips = _of_dataset(Dataset(name)) if find_root(Path(name)) else _of_videos(Path(name))
    if not clips:
        raise InputError(f"{name} holds no dataset, no videos and no folders of frames")
    counts = Counter(plain(clip) for clip, *_ in clips)
    if twins := [clip for clip, *_ in clips if counts[plain(clip)] > 1]:
        raise InputError(f"{name} holds clips whose names a table cannot tell apart: {twins[0]} and {twins[1]}")
    names, videos, places, truth = zip(*clips, strict=True)
    by_name: dict[str, Video] = dict(zip(names, videos, strict=True))

    content = run_folder.fingerprint(video.files[len(video.files) // 2] for video in videos)
    # Letters before and after, or a spreadsheet might read it as a number.
    version = f"v{hashlib.sha256(repr((names, content)).encode()).hexdigest()[:11]}x"
    probes = Probes(CLIP_COLUMNS, tuple((clip,) for clip in names), np.array(places, int), np.array(truth, float))
    return ProbedSuite(
        name,
        probes,
        lambda clip: by_name[clip[0]].middle(),
        "Your own clips, each probed at its middle frame.",
        version=version,
    )


type Clip = tuple[str, Video, tuple[int, int], tuple[float, float]]


def _of_dataset(dataset: Dataset) -> list[Clip]:
    clips = []
    for scene in dataset.scenes:
        flow = dataset.read("flow", scene, middle_frame(dataset.length(scene)))
        x, y = map(int, dataset.record(scene).get("probe") or (flow.shape[1] // 2, flow.shape[0] // 2))
        u, v = flow[y - 1 : y + 2, x - 1 : x + 2].mean(axis=(0, 1))
        for variant in dataset.variants:
            name = f"{variant}/{scene}" if len(dataset.variants) > 1 else scene
            clips.append(
                (
                    name.replace(".", "clip") if scene == "." else name,
                    Video(dataset.path(variant, scene, 0).parent),
                    (x, y),
                    (u, v),
                )
            )
    return clips


def _of_videos(folder: Path) -> list[Clip]:
    def order(path: Path) -> list[str]:
        return [part.zfill(30) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name.casefold())]

    clips = []
    for path in sorted(folder.glob("[!.]*"), key=order):
        holds_frames = path.is_dir() and any(
            file.suffix.lower() in pictures.PICTURE_SUFFIXES for file in path.iterdir()
        )
        if holds_frames or path.suffix.lower() in VIDEO_SUFFIXES:
            video = Video(path)
            height, width = next(iter(video)).shape[:2]
            clips.append((path.name if holds_frames else path.stem, video, (width // 2, height // 2), UNKNOWN))
    return clips
