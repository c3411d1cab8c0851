"""Places objects and camera in a Kubric scene, and runs PyBullet on it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import kubric as kb
import numpy as np
from kubric.simulator import PyBullet

from generators.scenes.everyday import everyday_mesh
from generators.scenes.meshes import random_mesh
from generators.scenes.settings import PRESETS, Preset, SceneSettings
from generators.scenes.worker.asset_sampler import AssetSampler
from generators.scenes.worker.solids import GroundMaterial, Solid

FRAME_RATE = 30
FOCAL_LENGTH, SENSOR_WIDTH = 35.0, 32.0
TARGET = np.array([0, 0, 1.2])
"""The point that the camera of a pile looks at."""
Speed = tuple[float, float] | None


@dataclass(frozen=True)
class Arrangement:
    """An animated scene whose solids have no materials yet."""

    preset: Preset
    scene: kb.Scene
    solids: list[Solid]
    hdri_name: str
    hdri: Path
    hdri_turn: float
    """Radians about the vertical."""
    motion_blur: float
    """The part of a frame for which the shutter is open."""

    @property
    def frames(self) -> range:
        """The frames to render."""
        return range(self.scene.frame_end + 1)


def focal_pixels(scene: kb.Scene) -> float:
    """The camera's focal length in pixels."""
    return float(scene.resolution[0] * FOCAL_LENGTH / SENSOR_WIDTH)


def arrange(settings: SceneSettings, rng: np.random.Generator, sampler: AssetSampler) -> Arrangement:
    """Build and simulate one scene."""
    # Kubric never passes its step rate on to PyBullet, whose own is 240.
    scene = kb.Scene(
        resolution=settings.size,
        frame_start=0,
        frame_end=settings.draw_length(rng) - 1,
        frame_rate=FRAME_RATE,
        step_rate=240,
    )
    scene.camera = kb.PerspectiveCamera(focal_length=FOCAL_LENGTH, sensor_width=SENSOR_WIDTH)
    simulator = PyBullet(scene, sampler.scratch)
    motion_blur = POPULATE[settings.preset](scene, simulator, rng, sampler, settings.speed)
    # One frame more at each end, since Blender takes motion from both neighbours.
    simulator.run(frame_start=-1, frame_end=scene.frame_end + 1)
    solids = [asset for asset in scene.assets if isinstance(asset, Solid)]
    return Arrangement(
        PRESETS[settings.preset], scene, solids, *sampler.hdri(rng), rng.uniform(0, 2 * np.pi), motion_blur
    )


def pile(scene: kb.Scene, simulator: PyBullet, rng: np.random.Generator, sampler: AssetSampler, speed: Speed) -> float:
    """The paper's scene: objects thrown into others that have settled on the ground."""
    distance, elevation = rng.uniform(11.5, 14), np.radians(rng.uniform(10, 30))
    start = distance * np.append(_heading(rng) * np.cos(elevation), np.sin(elevation)) + TARGET
    ground = GroundMaterial(sampler.grain(rng), tiles=10, viewpoint=start)
    scene.add(kb.Cube(scale=(40, 40, 1), position=(0, 0, -1), static=True, background=True,
                      friction=0.3, material=ground))  # fmt: skip

    def drop(lowest: float, upright: bool) -> Solid:
        solid = sampler.solid(rng, rng.uniform(1.5, 2.9), 256, everyday_mesh)
        scene.add(solid)
        turn = kb.randomness.rotation_sampler("Z" if upright else None)
        # The region holds the whole object. An upright one starts low, so that it stays on its feet.
        highest = 0.3 + 1.01 * solid.scale[0] if upright else 6.5
        place = kb.randomness.position_sampler([(-6.5, -6.5, lowest), (6.5, 6.5, highest)])
        kb.randomness.resample_while(solid, [turn, place], simulator.check_overlap, max_trials=1000, rng=rng)
        return solid

    resting = [drop(0.02, upright=number < 8) for number in range(rng.integers(7, 16))]
    for solid in resting:
        solid.friction, solid.restitution = 1.0, 0.0
    simulator.run(frame_start=-102, frame_end=-2)
    for solid in resting:
        solid.friction, solid.restitution = 0.5, 0.5
        solid.velocity = solid.angular_velocity = (0, 0, 0)

    travel = _heading(rng) * rng.uniform(0, 4) if rng.random() < 0.5 else np.zeros(2)
    travel *= min(1, scene.frame_end / 20)  # A short clip gets no faster a camera than the paper has.
    _move_camera(scene, lambda part: (start + (part - 0.5) * np.append(travel, 0), TARGET))

    for _ in range(rng.integers(5, 13)):
        solid = drop(1, upright=False)
        aim = rng.uniform(-4, 4, 2) - solid.position[:2]
        if speed:
            aim *= rng.uniform(*speed) * _metres_a_second(scene, distance) / np.linalg.norm(aim)
        solid.velocity, solid.angular_velocity = (*aim, 0), rng.normal(0, 1, 3)
    return rng.uniform(0, 0.4)


def tumblers(
    scene: kb.Scene,
    simulator: PyBullet,
    rng: np.random.Generator,
    sampler: AssetSampler,
    speed: Speed,
    counts: tuple[int, int] = (2, 4),
) -> float:
    """The training scene: a few large weightless objects that tumble past a backdrop."""
    scene.gravity = (0, 0, 0)
    width, height = scene.resolution
    focal, middle = focal_pixels(scene), scene.frame_end / 2 + 1
    backdrop = GroundMaterial(sampler.texture(rng, 3 * min(width, 512)), tiles=2)
    scene.add(kb.Cube(scale=(48, 48, 1), position=(0, 19, 0), euler=(np.pi / 2, 0, 0), static=True,
                      background=True, material=backdrop))  # fmt: skip

    # A longer clip is slower, so that its objects stay in view.
    pace = width / 128 * min(1, PRESETS["training"].frames[1] / (scene.frame_end + 1))
    slowest, fastest = speed or (0.5 * pace, 9 * pace)
    pan = _heading(rng) * rng.uniform(0, fastest / 3) if rng.random() < 0.3 else np.zeros(2)
    slide = np.insert(pan, 1, 0) * 18 / focal
    _move_camera(scene, lambda part: (p := slide * (part - 0.5) * scene.frame_end, p + (0, 1, 0)))

    # Each object keeps to a depth of its own, and crosses the view halfway through the clip.
    for depth in rng.choice([4.0, 6.5, 10.0, 14.5], rng.integers(counts[0], counts[1] + 1), replace=False):
        metres = depth / focal
        solid = sampler.solid(rng, rng.uniform(0.28, 0.48) * min(width, height) * metres, 96, random_mesh)
        drift = np.insert(_heading(rng) * rng.uniform(slowest, fastest), 1, 0) * metres + slide
        x, z = rng.uniform(-0.36, 0.36, 2) * (width, height) * metres
        solid.position = np.array([x, depth, z]) - drift * middle
        solid.quaternion = kb.random_rotation(rng=rng)
        scene.add(solid)
        solid.velocity = drift * FRAME_RATE
        solid.angular_velocity = rng.normal(0, rng.uniform(0.005, 0.04), 3) * FRAME_RATE
    return 0.0


POPULATE: dict[str, Callable[..., float]] = {
    "paper": pile,
    "training": tumblers,
    "single": partial(tumblers, counts=(1, 1)),
}


def _heading(rng: np.random.Generator) -> np.ndarray:
    angle = rng.uniform(0, 2 * np.pi)
    return np.array([np.cos(angle), np.sin(angle)])


def _metres_a_second(scene: kb.Scene, distance: float) -> float:
    """The speed that covers one pixel a frame at ``distance``."""
    return distance / focal_pixels(scene) * FRAME_RATE


def _move_camera(scene: kb.Scene, path: Callable[[float], tuple[np.ndarray, np.ndarray]]) -> None:
    """``path`` maps the part of the clip that has passed to the camera's position and target."""
    for frame in range(-1, scene.frame_end + 2):
        scene.camera.position, target = path(frame / scene.frame_end)
        scene.camera.look_at(target)
        scene.camera.keyframe_insert("position", frame)
        scene.camera.keyframe_insert("quaternion", frame)
