"""From degrees and seconds to pixels and frames."""

import re
from dataclasses import dataclass

from multiorder.errors import InputError, require_range

UNITS = ("deg/s", "deg", "°/s", "°", "cpd", "hz", "ms", "s", "px")
ANGLES = ("direction", "angle", "orientation", "phase")
"""Parameters whose degrees are not visual angle, and so stay as they are."""


@dataclass(frozen=True)
class Display:
    """A screen as an observer sees it. The default is the paper's."""

    pixels_per_degree: float = 32.3
    frame_rate: float = 30
    """Hz."""

    def __post_init__(self) -> None:
        require_range("the pixels a degree", self.pixels_per_degree, 0.1, 10_000)
        require_range("the frame rate", self.frame_rate, 0.1, 10_000)

    def speed(self, degrees_a_second: float) -> float:
        """The same speed in pixels a frame."""
        return degrees_a_second * self.pixels_per_degree / self.frame_rate

    def convert(self, name: str, text: str, wavelength: float | None = None) -> float:
        """The value of the parameter ``name``, in pixels and frames.

        Args:
            name: Says what is measured: a speed, an angle, a wavelength or anything else.
            text: A number, perhaps with a unit: ``2deg``, ``4deg/s``, ``1cpd``, ``8Hz``, ``200ms``.
            wavelength: In pixels. A speed in Hz is that many wavelengths a second.
        """
        number, unit = split_unit(text)
        wanted = f"{name} cannot be given in {unit}"
        if not unit or unit == "px" or (unit == "deg" and name.endswith(ANGLES)):
            return number
        if "speed" in name:
            if unit == "hz" and wavelength:
                return number * wavelength / self.frame_rate
            if unit != "deg/s":
                raise InputError(f"{wanted}; use deg/s, or Hz for a stimulus that has a wavelength")
            return self.speed(number)
        if name.endswith(("contrast", "depth", "coherence", *ANGLES)):
            raise InputError(wanted)
        if name.endswith(("wavelength", "size", "width", "radius")):
            if unit not in ("deg", "cpd") or (unit == "cpd" and (name != "wavelength" or number <= 0)):
                raise InputError(f"{wanted}; use deg, or cpd above zero for a wavelength")
            return self.pixels_per_degree * (number if unit == "deg" else 1 / number)
        scale, rate = self.pixels_per_degree, self.frame_rate
        return (
            number
            * {"deg": scale, "deg/s": scale / rate, "cpd": 1 / scale, "hz": 1 / rate, "s": rate, "ms": rate / 1000}[
                unit
            ]
        )


def split_unit(text: str) -> tuple[float, str]:
    """``4deg/s`` as 4 and ``deg/s``. A bare number's unit is empty."""
    match = re.fullmatch(rf"(.*?)\s*({'|'.join(UNITS)})?", text.strip().lower())
    assert match
    try:
        return float(match[1]), (match[2] or "").replace("°", "deg")
    except ValueError:
        raise InputError(
            f"{text!r} is not a number, with a decimal point and perhaps deg, deg/s, cpd, Hz, s or ms"
        ) from None
