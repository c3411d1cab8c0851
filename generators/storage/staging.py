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
"""Writes a scene's frames under the given root, and returns its record."""


def commit_scene(root: Path, scene: str, build: Builder) -> None:
    """Make ``scene`` unless it is finished. Safe against kills and against a second writer."""
    record = layout.scene_record(root, scene)
    partial = root / ".partial"
    partial.mkdir(exist_ok=True)
    with FileLock(partial / f"{scene}.lock"):
        if record.exists():
            return
        for abandoned in partial.glob(f"{scene}-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        # A name of its own, since the renderer of a killed run may finish one more frame.
        stage = partial / f"{scene}-{uuid.uuid4().hex}"
        try:
            parameters = build(stage)
            for folder in stage.iterdir():
                target = root / folder.name / scene
                target.parent.mkdir(exist_ok=True)
                shutil.rmtree(target, ignore_errors=True)
                (folder / scene).rename(target)
            atomic.write_text(record, json.dumps(parameters))
        finally:
            shutil.rmtree(stage, ignore_errors=True)
