import hashlib
import socket

import pytest

from multiorder.download import download
from multiorder.errors import InputError

DATA = bytes(range(256)) * 400
DIGEST = hashlib.sha256(DATA).hexdigest()


@pytest.fixture
def server(serve, tmp_path):
    (tmp_path / "file").write_bytes(DATA)
    return serve(tmp_path)


def test_an_interrupted_download_goes_on_and_is_kept(server, tmp_path):
    target, server.cut = tmp_path / "copy" / "file", 50_000
    with pytest.raises(InputError, match="cannot download"):
        download(f"{server.url}/file", target, DIGEST)
    assert not target.exists()
    server.cut = None
    for _ in range(2):
        assert download(f"{server.url}/file", target, DIGEST).read_bytes() == DATA
    assert len(server.ranges) == 2 and int(server.ranges[1][6:-1]) > 30_000


def test_the_wrong_bytes_are_thrown_away(server, tmp_path):
    with pytest.raises(InputError, match="SHA-256"):
        download(f"{server.url}/file", tmp_path / "copy" / "file", "0" * 64)
    assert not list(tmp_path.glob("copy/*file*"))


def test_with_no_server_nothing_is_created(tmp_path):
    with socket.socket() as closed, pytest.raises(InputError, match="cannot download"):
        closed.bind(("127.0.0.1", 0))
        download(f"http://127.0.0.1:{closed.getsockname()[1]}/file", tmp_path / "copy" / "file", DIGEST)
    assert not list(tmp_path.iterdir())
