"""Writes a suite's clips as pictures, for models that live outside Python."""

from pathlib import Path

from benchmark.data.spreadsheet import write_csv
from benchmark.suites import open_suite
from benchmark.suites.probed import ProbedSuite
from multiorder import atomic
from multiorder.command import progress_bar
from multiorder.media import pictures
from multiorder.media.clips import middle_frame
from multiorder.media.levels import as_bytes


def probed_suite(name: str, whole_frame: bool = False) -> ProbedSuite:
    """A suite that has probes, and whose frames are all to be had."""
    suite = open_suite(name, whole_frame, probed=True)
    assert isinstance(suite, ProbedSuite)
    suite.check_frames()
    return suite


def export(suite: ProbedSuite, out: Path) -> None:
    """Fill the new folder ``out`` with the clips, and with ``predictions.csv``, whose u and v are blank."""
    probes = suite.probes
    with atomic.new_folder(out) as folder, progress_bar("Exporting", len(suite.clips)) as advance:
        rows = []
        for clip, members in probes.clips.items():
            frames, relative = suite.frames(clip), Path("clips", *clip)
            (folder / relative).mkdir(parents=True)
            for t, frame in enumerate(frames):
                (folder / relative / f"frame_{t:04d}.png").write_bytes(pictures.encode_png(as_bytes(frame)))
            middle = middle_frame(len(frames))
            rows += [
                (*probes.keys[i], "", "", relative.as_posix(), middle, *probes.places[i], f"{suite.radius(clip):.1f}")
                for i in members
            ]
            advance(1)
        write_csv(
            folder / "predictions.csv", [(*probes.columns, "u", "v", "folder", "frame", "x", "y", "radius"), *rows]
        )
