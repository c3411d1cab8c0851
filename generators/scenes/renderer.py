"""Has the render worker make scenes."""

from pathlib import Path
from typing import Any

from generators.scenes.assets import Assets
from generators.scenes.settings import SceneSettings
from multiorder.child import Child, ChildError, Report
from multiorder.errors import InputError, require_extra

SCENES_A_WORKER = 8
"""Blender keeps some memory of every scene, so a worker is replaced after this many."""


def require_renderer() -> None:
    """Refuse to go on without Blender and Kubric. Kubric's own dependencies, TensorFlow among them, are not needed."""
    require_extra("blender", "bpy", "kubric", then="pip install --no-deps kubric-nightly==2023.12.27")


class Renderer:
    """A ``generators.generate.SceneWriter`` of Kubric scenes."""

    def __init__(self, settings: SceneSettings, assets: Assets, gpu: bool) -> None:
        self.job = settings, assets, gpu
        self.worker = Child("generators.scenes.worker")
        self.rendered = 0

    def check(self, assets: Assets) -> None:
        """Make sure that Blender starts, and that it can read ``assets``."""
        require_renderer()
        try:
            self.worker.call("preflight", "check", assets, self.job[2])
        except ChildError as error:
            raise InputError(
                f"Blender does not start: {str(error).splitlines()[-1]}. "
                "`make install` adds its system libraries; --container needs none"
            ) from error

    def make(self, index: int, root: Path, advance: Report) -> dict[str, Any]:
        """Render scene ``index`` under ``root``, and return its record."""
        record = self.worker.call("render", "render_scene", *self.job, index, root, on_report=advance)
        self.rendered += 1
        if self.rendered % SCENES_A_WORKER == 0:
            self.close()
        return dict(record)

    def close(self) -> None:
        """End the worker."""
        self.worker.close()
