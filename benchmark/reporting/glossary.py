"""What each metric and reference row means, and which way is better."""

from dataclasses import dataclass

HIGHER, LOWER, ONE = "higher is better", "lower is better", "1 is best"


@dataclass(frozen=True)
class Term:
    """An entry of the glossary."""

    meaning: str
    better: str = HIGHER

    @property
    def arrow(self) -> str:
        """A sign for ``better``, to stand beside the name."""
        return {HIGHER: "↑", LOWER: "↓", ONE: "→1"}[self.better]


METRICS = {
    "r_human": Term("Pearson's r between the model's vectors and the mean observer's, over u and v together"),
    "r_gt": Term("Pearson's r with the true motion"),
    "partial_r": Term("The r with people that is left once the true motion is held constant"),
    "partial_r_both": Term("The same, with the square root of the true speed held too"),
    "epe_human": Term("The mean distance from the mean observer's vector, in pixels a frame", LOWER),
    "epe_gt": Term("The mean distance from the true vector, in pixels a frame", LOWER),
    "gain": Term("The predicted speed along the true motion, as a share of the true speed", ONE),
    "r_spd_human": Term("Pearson's r between the model's speeds and people's"),
    "angle_human": Term("The mean angle from people's direction, in degrees; chance is 90", LOWER),
    "likeness": Term(
        "How much of people's regular errors the model shares: 1 is all, 0 none, and −1 far the other way"
    ),
    "likeness_held_out": Term("The same, on the half of the observers that no model was fitted to"),
}
REFERENCES = {
    "human ceiling": "How well observers agree among themselves",
    "ground truth": "The true motion, scored as if it were a model",
    "compressed truth": "The true motion at the square root of its speed, which is much how observers report it",
    "mean observer": "People's own effects, scored as if they were a model",
    "instrument": "The true motion, which has none of people's errors",
}
