import hashlib
import socket

import pytest

from multiorder.download import download, open_remote
from multiorder.errors import UnavailableError

DATA = bytes(range(256)) * 400
DIGEST = hashlib.sha256(DATA).hexdigest()


@pytest.fixture
def server(serve, tmp_path):
    (tmp_path / "file").write_bytes(DATA)
    return serve(tmp_path)


def test_an_interrupted_download_goes_on_and_is_kept(server, tmp_path):
    target, server.cut = tmp_path / "copy" / "file", 50_000
    with pytest.raises(UnavailableError, match="cannot download"):
        download(f"{server.url}/file", target, DIGEST)
    assert not target.exists()
    server.cut = None
    for _ in range(2):
        assert download(f"{server.url}/file", target, DIGEST).read_bytes() == DATA
    assert len(server.ranges) == 2 and int(server.ranges[1][6:-1]) > 30_000


def test_the_wrong_bytes_are_thrown_away(server, tmp_path):
    with pytest.raises(UnavailableError, match="SHA-256"):
        download(f"{server.url}/file", tmp_path / "copy" / "file", "0" * 64)
    assert not list(tmp_path.glob("copy/*file*"))


def test_with_no_server_nothing_is_created(tmp_path):
    with socket.socket() as closed, pytest.raises(UnavailableError, match="cannot download"):
        closed.bind(("127.0.0.1", 0))
        download(f"http://127.0.0.1:{closed.getsockname()[1]}/file", tmp_path / "copy" / "file", DIGEST)
    assert not list(tmp_path.iterdir())


def test_a_busy_server_is_asked_again_and_a_signed_address_is_kept(server, tmp_path):
    server.busy, server.redirect = 1, "/file?name=UTF-8%27%27file&key=a%2Fb"
    with open_remote(f"{server.url}/signed") as file:
        server.busy = 1
        file.seek(-300, 2)
        assert file.read() == DATA[-300:]
    server.busy = 1
    assert download(f"{server.url}/signed", tmp_path / "copy", DIGEST).read_bytes() == DATA
    assert set(server.paths) == {"/signed", server.redirect}
