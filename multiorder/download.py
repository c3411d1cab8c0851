"""Downloads that are checked by hash, and that pick up where they were interrupted."""

import hashlib
from pathlib import Path

from filelock import FileLock

from multiorder.errors import InputError

TIMEOUT = (4, 20)
"""Seconds to wait for a connection, and then for each piece."""


def sha256(path: Path) -> str:
    """A file's hash."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def download(address: str, path: Path, digest: str) -> Path:
    """Make ``path`` a copy of ``address``, whose SHA-256 begins with ``digest``.

    A good copy is left alone. Nothing is created until the server has answered.
    """
    if path.is_file() and sha256(path).startswith(digest):
        return path
    import requests

    partial = path.with_name(f".{path.name}.part")
    have = partial.stat().st_size if partial.exists() else 0
    # The last byte is asked for again, so that a finished part still names a valid range.
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have - 1}-"} if have else {})
    try:
        with requests.get(address, headers=headers, stream=True, timeout=TIMEOUT) as response:
            response.raise_for_status()
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_name(".download.lock")):
                with partial.open("ab") as file:
                    file.truncate(have - 1 if response.status_code == 206 else 0)
                    file.writelines(response.iter_content(1 << 14))
                if not sha256(partial).startswith(digest):
                    partial.unlink()
                    raise InputError(f"{address} does not have the expected SHA-256 hash")
                partial.replace(path)
    except requests.RequestException as error:
        cause = error if isinstance(error, requests.HTTPError) else type(error).__name__
        raise InputError(f"cannot download {address} ({cause})") from error
    return path
