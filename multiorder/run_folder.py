"""An output folder belongs to one run, whose settings are recorded in it."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from multiorder import atomic
from multiorder.errors import InputError

FORMAT = 1
INPUTS = "inputs"


def read_record(path: Path) -> dict[str, Any]:
    """Read the settings that ``claim`` recorded."""
    try:
        record = json.loads(path.read_bytes())
        version, settings = record["format"], dict(record["settings"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged: {error}") from error
    if version != FORMAT:
        raise InputError(f"{path} has format {version!r}; this version reads format {FORMAT}")
    return settings


def check(record: Path, settings: dict[str, Any]) -> None:
    """Refuse a folder that holds other files, or a run with other settings. Writes nothing."""
    folder = record.parent
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder")
    # Listed before the record is looked for, since a sibling shard may be filling the folder.
    visible = [entry for entry in folder.glob("[!.]*") if entry.name != "lost+found"]
    if record.exists():
        old, new = read_record(record), json.loads(json.dumps(settings))
        changed = [key for key in {**old, **new} if old.get(key) != new.get(key)]
        if "version" in changed and not any(key in old and key in new for key in changed if key != "version"):
            raise InputError(
                f"{folder} was begun by another release, in which these settings gave other results. "
                "It can still be read, but not continued; choose another --out"
            )
        if changed == [INPUTS]:
            raise InputError(
                f"the files that the run in {folder} reads have changed since it began. "
                "Put them back to resume it, or choose another --out"
            )
        if changes := [f"{key}: {old.get(key)} there, {new.get(key)} here" for key in changed if key != INPUTS]:
            raise InputError(
                f"{folder} holds another run ({'; '.join(changes)}). "
                "Repeat its settings to resume it, or choose another --out"
            )
    elif visible:
        raise InputError(f"{folder} holds other files, such as {visible[0].name}; choose another --out")


def fingerprint(files: Iterable[Path]) -> str:
    """A hash of each file's size and opening, which survives copying and takes little reading."""
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            digest.update(b"%d %b" % (path.stat().st_size, file.read(2**17)))
    return digest.hexdigest()


def claim(record: Path, settings: dict[str, Any], inputs: Sequence[Path] = ()) -> None:
    """Record ``settings`` and the files ``inputs`` in a new folder, or confirm that they are the ones recorded."""
    settings = settings | {INPUTS: fingerprint(inputs)} if inputs else settings
    check(record, settings)
    record.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(record.with_name(".claim.lock")):
        check(record, settings)
        if not record.exists():
            atomic.write_text(record, json.dumps({"format": FORMAT, "settings": settings}, indent=1))
