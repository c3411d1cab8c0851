"""Builds a scene out of sight, then moves it into the dataset."""

import json
import shutil
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock

from generators.storage import layout
from multiorder import atomic

Builder = Callable[[Path], dict[str, Any]]
"""Writes a scene's frames under the given root, and returns its record. The root may hold a stopped run's frames."""
WHOLE_FILES = ".frames"
"""Marks a stage in which the renderer leaves no file cut short, and which is therefore worth keeping."""


def commit_scene(root: Path, scene: str, build: Builder) -> None:
    """Make ``scene`` unless it is finished. Safe against kills and against a second writer."""
    record = layout.scene_record(root, scene)
    partial = root / ".partial"
    partial.mkdir(exist_ok=True)
    with FileLock(partial / f"{scene}.lock"):
        if record.exists():
            return
        # A name of its own, since the renderer of a killed run may finish one more frame.
        stage = partial / f"{scene}-{uuid.uuid4().hex}{WHOLE_FILES}"
        for abandoned in sorted(partial.glob(f"{scene}-*"), key=lambda folder: -len(list(folder.glob("*/*/*")))):
            if abandoned.suffix == WHOLE_FILES and not stage.exists():
                abandoned.rename(stage)
            else:
                shutil.rmtree(abandoned, ignore_errors=True)
        parameters = build(stage)
        for unfinished in list(stage.glob("*/*/.*")):
            unfinished.unlink()
        for folder in stage.iterdir():
            target = root / folder.name / scene
            target.parent.mkdir(exist_ok=True)
            shutil.rmtree(target, ignore_errors=True)
            (folder / scene).rename(target)
        atomic.write_text(record, json.dumps(parameters))
        shutil.rmtree(stage)
