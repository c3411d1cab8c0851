"""Everything that decides what a training run learns."""

from dataclasses import dataclass

from multiorder.errors import InputError, require_range


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The settings of a run. Resuming needs the same ones."""

    network: str | None = None
    """By default that of ``start``, and without one ``dual``."""
    data: tuple[str, ...] = (
        "painted:layers=10",
        "painted:matte-layers=2",
        "painted:shapes=0.5",
        "painted:gratings=0.3",
    )
    """Each is ``SOURCE`` or ``SOURCE=WEIGHT``: a painted family, a dataset's folder, or a video."""
    teacher: str | None = None
    """The model that labels the videos among ``data``."""
    start: str | tuple[str, ...] | None = None
    """The weights to begin from. Several files each give the parts that they hold."""
    freeze: tuple[str, ...] = ()
    """Those of ``v1mt``, ``fine`` and ``gate`` that stay as ``start`` gives them."""
    steps: int = 2000
    batch: int = 8
    crop: int = 128
    """Pixels a side."""
    learning_rate: float = 3e-3
    curriculum: bool = True
    cue_conflict: float = 0.5
    """The share of all-matte clips in which the higher-order channel is replaced by a decoy.
    It teaches Stage II that luminance motion, where there is some, has the last word."""
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.data:
            raise InputError("name at least one source of data")
        if self.freeze and not self.start:
            raise InputError("--freeze keeps the weights of --start, so name some")
        require_range("the number of steps", self.steps, 1, 10**8)
        require_range("the batch", self.batch, 1, 4096)
        require_range("the crop", self.crop, 32, 1024)
        require_range("the learning rate", self.learning_rate, 1e-8, 1)
        require_range("the cue conflict", self.cue_conflict, 0, 1)
        require_range("the seed", self.seed, 0, 2**32 - 1)

    @property
    def starts(self) -> tuple[str, ...]:
        """Every name in ``start``."""
        return (self.start,) if isinstance(self.start, str) else self.start or ()

    def phase(self, step: int) -> tuple[bool, int]:
        """Whether ``step`` sees plain shapes and gratings alone, and its crop.

        Small crops come first, since they are cheap; large ones last, since users' frames are.
        """
        done = step / self.steps
        if not self.curriculum:
            return False, self.crop
        growth = 0.5 if done < 0.015 else 0.75 if done < 0.7 else 1 if done < 0.95 else 1.25
        return done < 0.015, max(32, int(self.crop * growth) // 8 * 8)

    def conflict(self, step: int) -> float:
        """The cue conflict at ``step``. A curriculum first lets both channels learn."""
        return 0 if self.curriculum and step < 0.25 * self.steps else self.cue_conflict

    def pace(self, step: int) -> float:
        """The share of the learning rate: a short rise, a plateau, and a straight fall."""
        return min((step + 1) / min(100, 0.1 * self.steps + 1), 1, (1 - step / self.steps) / 0.75)
