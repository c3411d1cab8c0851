"""Video with no labels of its own, labelled by a model: the paper's dataset A."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import model
from generators.dataset import find_root
from generators.storage import layout
from generators.storage.staging import commit_scene
from model.inference.flow_model import FlowModel
from model.training.data.stored import require_training_data
from multiorder import run_folder
from multiorder.command import progress_bar
from multiorder.errors import InputError
from multiorder.media.levels import as_bytes
from multiorder.media.numbering import frame_files
from multiorder.media.video import Video


def open_videos(names: list[str], teacher: str | None) -> dict[str, Video]:
    """Those of ``names`` that are videos or folders of frames."""
    paths = {name: Path(name) for name in names}
    videos = {
        name: Video(path)
        for name, path in paths.items()
        if path.is_file() or (path.is_dir() and not find_root(path) and frame_files(path))
    }
    for video in videos.values():
        require_training_data(video.path)
    if videos and not teacher:
        raise InputError(f"{next(iter(videos))} has no labels; name a model to label it, as in --teacher raft")
    if teacher and not videos:
        raise InputError("--teacher labels videos, but --data names none")
    return videos


def load_teacher(name: str | None) -> FlowModel | None:
    """The model that labels the videos."""
    return model.load(name) if name else None


def label(video: Video, teacher: FlowModel, root: Path) -> Path:
    """Make ``root`` a dataset of one scene, unless it is one already."""
    run_folder.claim(
        root / layout.MANIFEST, {"video": video.path.name, "teacher": teacher.weights_hash, "variants": ["video"]}
    )
    scene = layout.scene_name(0)

    def build(stage: Path) -> dict[str, Any]:
        def stored() -> Iterator[np.ndarray]:
            for t, frame in enumerate(video):
                layout.write_frame(stage, "video", scene, t, as_bytes(frame))
                yield frame

        with progress_bar(f"Labelling {video.path.name}", video.length - 1) as advance:
            for t, flow in enumerate(teacher.stream(stored())):
                layout.write_frame(stage, "flow", scene, t, flow)
                advance(1)
        return {"frames": t + 2}

    commit_scene(root, scene, build)
    return root
