"""A user's stimulus: ``my_file.py:function``."""

import inspect
import numbers
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from generators.stimuli.stimulus import Canvas, Stimulus
from generators.storage import layout
from multiorder import user_code
from multiorder.errors import InputError
from multiorder.media.levels import as_bytes, as_clip


@dataclass(frozen=True)
class OwnStimulus(Stimulus):
    """Its one field of flow holds for every pair of frames. It has no layers, and so no objects."""

    truth: np.ndarray = field(default_factory=lambda: np.empty(0))
    """``(H, W, 2)``, and NaN where it is unknown."""

    def flow(self, frame: int, to: int) -> np.ndarray:
        """See ``Stimulus.flow``."""
        return (to - frame) * self.truth


@lru_cache(maxsize=8)
def _load(file: Path, name: str, content: bytes) -> Callable[..., Any]:
    with user_code.imports_from(file.parent):
        return user_code.load(file, name, "users_stimulus")


class OwnFunction:
    """Draws stimuli from ``function(rng, **parameters)``, which returns ``(frames, truth)``."""

    def __init__(self, file: Path, name: str) -> None:
        self.file, self.name, self.title = file, name, f"{file.name}:{name}"
        if name in (*layout.LABELS, "scenes", "failed"):
            raise InputError(f"a dataset has a folder named {name} already; give the function another name")
        self.function = self._guarded(lambda: _load(file, name, file.read_bytes()))
        keywords = list(inspect.signature(self.function).parameters.values())[1:]
        self.parameters: dict[str, Any] = {
            one.name: one.default for one in keywords if one.default is None or isinstance(one.default, numbers.Real)
        }
        """The defaults that ``--set`` and ``--vary`` can change."""

    def __call__(self, rng: np.random.Generator, **parameters: Any) -> Stimulus:
        """One scene. A parameter whose default is an integer is given one."""
        whole = {
            n: round(v)
            for n, v in parameters.items()
            if type(self.parameters[n]) is int and v is not None and v == round(v)
        }
        answer = self._guarded(lambda: self.function(rng, **parameters | whole))
        if not isinstance(answer, tuple) or len(answer) != 2:
            raise InputError(f"{self.title} must return (frames, truth), where the truth may be None")
        frames = as_clip(answer[0])
        if frames.dtype != np.uint8 and np.max(answer[0]) > 1.5:
            raise InputError(f"{self.title} must give its frames as uint8, or as floats from 0 to 1")
        canvas = Canvas(frames.shape[2], frames.shape[1], len(frames), (0, 0))
        truth = self._field(answer[1], canvas)
        return OwnStimulus(canvas, (), {self.name: as_bytes(frames).copy}, {"probe": canvas.centre.tolist()}, truth)

    def _field(self, truth: Any, canvas: Canvas) -> np.ndarray:
        """A velocity holds for the 3×3 pixels at the centre, which are those that a probe reads."""
        flow = np.full((canvas.height, canvas.width, 2), np.nan, np.float32)
        if np.shape(truth) == flow.shape:
            flow[:] = truth
        elif np.shape(truth) == (2,):
            x, y = canvas.centre.astype(int)
            flow[y - 1 : y + 2, x - 1 : x + 2] = truth
        elif truth is not None:
            raise InputError(f"the truth from {self.title} must be (u, v), {flow.shape} or None, not {np.shape(truth)}")
        return flow

    def _guarded(self, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except InputError:
            raise
        except Exception as error:
            lines = [
                frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(self.file)
            ]
            raise InputError(f"{self.title} failed{f' at line {lines[-1]}' if lines else ''}: {error!r}") from error
