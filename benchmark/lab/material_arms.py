"""The arms of the material experiment, and what each is trained on."""

from dataclasses import dataclass, replace
from pathlib import Path

from generators.scenes.materials import NOISE_MATCHED
from generators.scenes.settings import MATERIAL_SETS, SceneSettings
from model.network.factory import NARROW
from model.training.recipe import Recipe

MATERIALS = MATERIAL_SETS["paired"]
PEERS = {"raft": "raft_small@4", "gmflow": "gmflow@1"}


@dataclass(frozen=True)
class Arm:
    """A network and what it watches."""

    network: str
    material: str
    repeated: bool = True
    """Whether it gets every seed. No claim rests on the others."""


ARMS = {
    **{f"{network}-{one}": Arm(network, one) for network in ("first-order", "dual") for one in MATERIALS},
    "dual-noise-matched": Arm("dual", NOISE_MATCHED),
    **{f"dual-linear-{one}": Arm("dual-linear", one) for one in MATERIALS},
    **{f"{network}-non-diffuse": Arm(network, "non-diffuse", False) for network in ("dual-frozen", "plain-3d-cnn")},
    **{f"{network}-{one}": Arm(network, one, False) for network in PEERS for one in MATERIALS},
}
MAIN_ARMS = list(ARMS)[:4]


@dataclass(frozen=True)
class Budget:
    """What every arm gets."""

    scenes: int = 24
    steps: int = 400
    peer_steps: int = 1200
    """On painted matte clips, before RAFT and GMFlow see either material."""
    suites: tuple[str, ...] = ("second-order", "second-order-hard")
    quality: str = "standard"

    @property
    def watched(self) -> SceneSettings:
        """The training scenes, in every material."""
        return SceneSettings(preset="training", variants=MATERIAL_SETS["all"], quality=self.quality, frames=18)

    def pretraining(self, peer: str) -> Recipe:
        """Ordinary motion, which these networks cannot learn from so few scenes. RAFT needs 128 px."""
        data = "painted:matte-layers", "painted:clutter"
        return Recipe(
            network=PEERS[peer], data=data, steps=self.peer_steps, batch=4, learning_rate=2e-3, curriculum=False
        )

    def recipe(self, arm: Arm, data: Path, seed: int, start: Path | None = None) -> Recipe:
        """Kubric scenes alone: no curriculum, no painted clips, and no cue conflict. A peer has a ``start``."""
        if arm.network in PEERS:
            network = replace(self.pretraining(arm.network), start=str(start) if start else None, learning_rate=5e-4)
        else:
            network = Recipe(network=arm.network + NARROW, crop=96, curriculum=False)
        return replace(network, data=(str(data),), steps=self.steps, seed=seed, cue_conflict=0)
