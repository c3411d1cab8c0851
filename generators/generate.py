"""Fills a dataset folder: resumably, in shards, here or on a cluster."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from generators import textures
from generators.scenes.assets import Assets
from generators.scenes.renderer import Renderer
from generators.scenes.settings import SceneSettings
from generators.stimuli.painter import Painter, StimulusSettings
from generators.storage import layout
from generators.storage.staging import commit_scene
from multiorder import run_folder, user_code
from multiorder.child import ChildError, Report
from multiorder.command import notice, progress_bar
from multiorder.download import sha256
from multiorder.errors import InputError, require_extra, require_range

MAX_SCENES = 100_000


class SceneWriter(Protocol):
    """Turns a scene's index into its files. ``make`` advances by the scene's ``work``, counted in ``unit``."""

    unit: str

    def check(self, assets: Assets) -> None: ...
    def describe(self, scenes: int) -> str: ...
    def work(self, index: int) -> float: ...
    def make(self, index: int, root: Path, advance: Report) -> dict[str, Any]: ...
    def close(self) -> None: ...


@dataclass(frozen=True)
class Outcome:
    """What one call of ``generate`` did."""

    made: int
    kept: int
    failed: dict[str, str]
    """The cause, by scene."""


def generate(
    settings: SceneSettings | StimulusSettings,
    out: Path | str,
    scenes: int,
    *,
    assets: Assets = Assets(),
    shard: tuple[int, int] = (0, 1),
    scheduler: str | None = None,
    gpu: bool = False,
) -> Outcome:
    """Make whichever of a dataset's scenes its folder lacks.

    Args:
        settings: What to render or paint.
        out: The dataset's folder: a new one, or one that the same settings began.
        scenes: How many scenes the dataset has.
        assets: The user's meshes, panoramas and photographs, from ``find_assets``.
        shard: ``(i, n)`` takes every n-th scene, starting at the i-th.
        scheduler: The address of a dask.distributed scheduler, whose workers then make the scenes.
        gpu: Whether Cycles traces on a GPU.

    Returns:
        How many scenes were made and kept, and why any failed.
    """
    require_range("the number of scenes", scenes, 1, MAX_SCENES)
    require_range("the number of shards", shard[1], 1, MAX_SCENES)
    require_range("the shard, which counts from 0,", shard[0], 0, shard[1] - 1)
    root = Path(out).absolute()
    manifest, identity = root / layout.MANIFEST, asdict(settings) | {"assets": assets.fingerprint}
    if settings.version > 1:  # The first version went unrecorded.
        identity["version"] = settings.version
    if isinstance(settings, StimulusSettings) and settings.stimuli not in layout.IMPLIED_VARIANTS:
        identity["variants"] = list(settings.draw(0, assets.photos).variants)
    if isinstance(settings, StimulusSettings) and (located := user_code.locate(settings.stimuli)):
        identity |= {"stimuli": f"{located[0].name}:{located[1]}", run_folder.INPUTS: sha256(located[0])}
    run_folder.check(manifest, identity)
    wanted = range(shard[0], scenes, shard[1])
    missing = [i for i in wanted if not layout.scene_record(root, layout.scene_name(i)).exists()]
    # The fingerprint vouches for the assets of a dataset that exists.
    unchecked = Assets() if manifest.exists() else assets
    for photo in unchecked.photos:
        textures.load_photo(photo)
    writer = Renderer(settings, assets, gpu) if isinstance(settings, SceneSettings) else Painter(settings, assets)
    begin = partial(run_folder.claim, manifest, identity)

    work = {index: writer.work(index) for index in wanted}
    progress = progress_bar(
        "Generating", sum(work.values()), sum(work.values()) - sum(map(work.__getitem__, missing)), writer.unit
    )
    if missing and (job := writer.describe(len(missing))):
        notice(f"{job}\nFolder: {out}, whose disk has {_free(root) / 1e9:.1f} GB free. The same command resumes.")

    with closing(writer):
        if scheduler:
            require_extra("cluster", "distributed")
            from generators.backends.cluster import Cluster

            with closing(Cluster(scheduler)) as cluster:
                cluster.run_once(partial(_check_and_close, writer, unchecked))
                begin()
                with progress as advance:
                    errors = cluster.map(partial(_make_and_close, writer, root), missing, advance)
                    failed = _report_failures(root, errors)
        else:
            writer.check(unchecked)
            begin()
            with progress as advance:
                failed = _report_failures(root, _make_here(writer, root, missing, advance))
    return Outcome(made=len(missing) - len(failed), kept=len(wanted) - len(missing), failed=failed)


def _free(folder: Path) -> int:
    return shutil.disk_usage(next(place for place in (folder, *folder.parents) if place.exists())).free


def _make(writer: SceneWriter, root: Path, index: int, advance: Report) -> str | None:
    """Return why the scene failed, if it did. A full disk would fail them all, so it is raised."""
    try:
        commit_scene(root, layout.scene_name(index), lambda stage: writer.make(index, stage, advance))
    except (ChildError, InputError) as error:
        return str(error)
    return None


def _make_here(
    writer: SceneWriter, root: Path, indices: Sequence[int], advance: Report
) -> Iterator[tuple[int, str | None]]:
    return ((index, _make(writer, root, index, advance)) for index in indices)


def _check_and_close(writer: SceneWriter, assets: Assets) -> None:
    with closing(writer):
        writer.check(assets)


def _make_and_close(writer: SceneWriter, root: Path, index: int, advance: Report) -> str | None:
    if not (root / layout.MANIFEST).exists():
        raise InputError(f"a Dask worker cannot see {root}; --out must be on a shared file system")
    with closing(writer):
        return _make(writer, root, index, advance)


def _report_failures(root: Path, errors: Iterator[tuple[int, str | None]]) -> dict[str, str]:
    """Tell the user of each failure as it comes, and leave its cause in the folder."""
    failed = {}
    for index, error in errors:
        scene = layout.scene_name(index)
        log = root / "failed" / f"{scene}.txt"
        log.unlink(missing_ok=True)
        if error:
            failed[scene] = error
            notice(f"\n{scene} failed: {error}")
            log.parent.mkdir(exist_ok=True)
            log.write_text(error, encoding="utf-8")
    return failed
