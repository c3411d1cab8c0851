"""Downloads that are checked by hash and pick up where they were interrupted, and remote files read by byte range."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from filelock import FileLock

from multiorder.errors import UnavailableError

if TYPE_CHECKING:
    import requests

TIMEOUT = (4, 20)
"""Seconds to wait for a connection, and then for each piece."""
BUSY = (429, 500, 502, 503, 504)
"""Answers after which a request is tried again."""


def sha256(path: Path) -> str:
    """A file's hash."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _get(address: str, first: int | None = None, last: int | str = "") -> Iterator["requests.Response"]:
    """The server's answer for a file, or for its bytes from ``first`` to ``last``."""
    import requests
    from requests.adapters import HTTPAdapter, Retry

    retry = Retry(total=4, connect=0, backoff_factor=0.4, status_forcelist=BUSY, raise_on_status=False)
    headers = {"Accept-Encoding": "identity"} | ({} if first is None else {"Range": f"bytes={first}-{last}"})
    try:
        with requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=retry))
            with session.get(address, headers=headers, stream=True, timeout=TIMEOUT) as response:
                response.raise_for_status()
                yield response
    except requests.RequestException as error:
        cause = error if isinstance(error, requests.HTTPError) else type(error).__name__
        raise UnavailableError(f"cannot download {address} ({cause})") from error


def download(address: str, path: Path, digest: str = "") -> Path:
    """Make ``path`` a copy of ``address``, whose SHA-256 begins with ``digest``.

    A good copy is left alone. Nothing is created until the server has answered.
    """
    if path.is_file() and (not digest or sha256(path).startswith(digest)):
        return path
    partial = path.with_name(f".{path.name}.part")
    have = partial.stat().st_size if partial.exists() else 0
    # The last byte is asked for again, so that a finished part still names a valid range.
    with _get(address, have - 1 if have else None) as response:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(".download.lock")):
            if path.is_file() and sha256(path).startswith(digest):  # Another process has just fetched it.
                return path
            with partial.open("ab") as file:
                file.truncate(have - 1 if response.status_code == 206 else 0)
                file.writelines(response.iter_content(1 << 14))
            if not sha256(partial).startswith(digest):
                partial.unlink()
                raise UnavailableError(f"{address} does not have the expected SHA-256 hash")
            partial.replace(path)
    return path


def read_remote(address: str) -> bytes:
    """A small file, whole."""
    with _get(address) as response:
        return bytes(response.content)


class _Remote(io.RawIOBase):
    def __init__(self, address: str) -> None:
        self.address, self.position = address, 0
        with _get(address, 0, 0) as response:
            if response.status_code != 206:
                raise UnavailableError(f"{address} cannot be read by byte range")
            self.size = int(response.headers["Content-Range"].rpartition("/")[2])

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = max(0, offset + (0, self.position, self.size)[whence])
        return self.position

    def readinto(self, buffer: Any) -> int:
        if (count := min(len(buffer), self.size - self.position)) <= 0:
            return 0
        with _get(self.address, self.position, self.position + count - 1) as response:
            data = response.content
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)


def open_remote(address: str) -> BinaryIO:
    """A file on a web server, of which only the parts that are read are fetched, 8 MB at a time."""
    return io.BufferedReader(_Remote(address), 2**23)
