"""The variants of the network."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Architecture:
    """Which parts a network has, and how wide they are."""

    higher_order: bool = True
    linear_front_end: bool = False
    """A control: the higher-order channel keeps its frames, colour and weights, but cannot rectify."""
    frozen_filters: bool = False
    """A control: the motion-energy units keep their initial tuning."""
    motion_energy: bool = True
    """Off, a control: plain 3D convolutions stand in for all of Stage I."""
    front_width: int = 32
    width: int = 96
    iterations: int = 4

    def narrowed(self) -> Architecture:
        """Half as wide in the front end and in Stage II, with all of Stage I's units."""
        return replace(self, front_width=self.front_width // 2, width=self.width // 2)


ARCHITECTURES = {
    "dual": Architecture(),
    "first-order": Architecture(higher_order=False),
    "dual-linear": Architecture(linear_front_end=True),
    "dual-frozen": Architecture(frozen_filters=True),
    "plain-3d-cnn": Architecture(motion_energy=False),
}
