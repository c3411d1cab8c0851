"""Writes a suite as a matching experiment for people, after the paper's section 4.4.2."""

import base64
import hashlib
import io
import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from benchmark.evaluation.metrics import speed
from benchmark.human_experiment import jspsych
from benchmark.suites.probed import ProbedSuite
from generators import textures
from generators.stimuli import paths
from multiorder import atomic
from multiorder.command import progress_bar
from multiorder.errors import InputError
from multiorder.media.clips import around_middle, crop_around, middle_frame
from multiorder.media.levels import as_bytes

SIDE, FRAMES = 400, 15
"""What the aperture shows of a clip, which is magnified to the paper's 600 display pixels."""
USUAL_SPEEDS = (1.0, 12.0)
"""Pixels a frame, for clips that come with no truth."""
FLIPS = ((1, 1), (-1, -1), (-1, 1), (1, -1))


def export(
    suite: ProbedSuite,
    out: Path,
    scenes: int | None = None,
    flips: int = 4,
    practice: int = 8,
    script: Path | None = None,
) -> int:
    """Fill the new folder ``out`` with the experiment, and return its number of trials."""
    available = int(suite.probes.scenes.max()) + 1
    if flips not in (1, 2, 4):
        raise InputError(f"--flips must be 1, 2 or 4, not {flips}")
    if (scenes := scenes or available) > available:
        raise InputError(f"{suite.name} has {available} scenes, not {scenes}")
    atomic.require_empty(out)
    probes, library = suite.probes.first(scenes), jspsych.script(script)
    rng = np.random.default_rng(0)
    speeds = speed(suite.probes.truth)
    speeds = speeds[speeds > 0] if (speeds > 0).any() else np.array(USUAL_SPEEDS)
    typical = np.percentile(speeds, (10, 90)).clip(1)
    drills = [paths.random_velocity(rng, rng.uniform(*typical)).round() for _ in range(practice)]
    design: dict[str, Any] = {
        "suite": suite.name,
        "suiteVersion": suite.version,
        "scenes": scenes,
        "columns": probes.columns,
        "keys": probes.keys,
        "flips": FLIPS[:flips],
        "practice": [velocity.tolist() for velocity in drills],
        "fastest": 10 * np.ceil(0.15 * speeds.max()),
        "noise": _data_uri(brown_noise(rng)),
    }
    # The same experiment, exported again, finds its observers' records.
    design["id"] = hashlib.sha256(json.dumps(design | {"suite": Path(suite.name).name}).encode()).hexdigest()[:32]
    with atomic.new_folder(out) as folder, progress_bar("Exporting", len(probes.clips)) as advance:
        for file in Path(__file__).with_name("static").iterdir():
            shutil.copyfile(file, folder / file.name)
        (folder / "jspsych.js").write_bytes(
            b"/* jsPsych, by Joshua R. de Leeuw and contributors. MIT licence. */\n" + library
        )
        (folder / "design.js").write_text(f"const DESIGN = {json.dumps(design)};\n")
        (folder / "clips").mkdir()
        for number, velocity in enumerate(drills):
            _write_clip(folder / "clips" / f"practice{number}.js", _pan(rng, velocity))
        for clip, members in probes.clips.items():
            whole = as_bytes(suite.frames(clip))
            frames = whole[around_middle(len(whole), -middle_frame(FRAMES), FRAMES)]
            for member in members:
                x, y = probes.places[member]
                _write_clip(folder / "clips" / f"{member}.js", crop_around(frames, x, y, SIDE))
            advance(1)
    return len(probes.keys) * flips


def brown_noise(rng: np.random.Generator, side: int = 256) -> np.ndarray:
    """A grey tile that wraps around, whose power falls with the square of frequency."""
    frequency = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side))
    field = np.fft.irfft2(np.fft.rfft2(rng.standard_normal((side, side))) / np.where(frequency > 0, frequency, np.inf))
    return np.asarray(np.clip(128 + 50 * field / field.std(), 0, 255), np.uint8)


def _pan(rng: np.random.Generator, velocity: np.ndarray) -> np.ndarray:
    """Practice is plain luminance motion, so that its feedback teaches nothing about the suite."""
    texture = textures.dead_leaves(rng, SIDE)
    return np.stack([np.roll(texture, (t * velocity).astype(int), axis=(1, 0)) for t in range(FRAMES)])


def _write_clip(path: Path, frames: np.ndarray) -> None:
    """Lossless, since a video codec's own motion would be seen. Each frame is stored as its change,
    modulo 256, and as a script, since a page opened from disk may not read a picture's pixels.
    """
    changes = np.diff(frames, axis=0, prepend=np.uint8(0))
    path.write_text(f'receiveClip("{_data_uri(np.vstack(list(changes)))}");\n')


def _data_uri(picture: np.ndarray) -> str:
    Image.fromarray(picture).save(buffer := io.BytesIO(), "PNG", compress_level=2)
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
