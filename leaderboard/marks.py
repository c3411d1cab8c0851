"""The list of entries that a maintainer has run. It is a file apart, so that no entry vouches for itself."""

from pathlib import Path

from leaderboard.entry import Entry
from multiorder import atomic

LIST = "reruns.txt"


def read(folder: Path) -> dict[str, str]:
    """The fingerprint that each confirmed entry had, by its file's name."""
    lines = (folder / LIST).read_text(encoding="utf-8").splitlines() if (folder / LIST).exists() else []
    return {name.strip(): fingerprint for fingerprint, _, name in (line.partition(" ") for line in lines if line)}


def holds(entry: Entry, marks: dict[str, str]) -> bool:
    """Whether ``entry`` was confirmed, and is unchanged since."""
    return marks.get(entry.file_name) in (entry.fingerprint, entry.vectors_fingerprint)


def record(entry: Entry, folder: Path) -> None:
    """Note that ``entry``'s vectors came from a maintainer's run."""
    marks = read(folder) | {entry.file_name: entry.fingerprint}
    atomic.write_text(folder / LIST, "".join(f"{marks[name]}  {name}\n" for name in sorted(marks)))
