import os
import runpy
import sys
import threading
import warnings
from contextlib import chdir
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from shutil import which

import hypothesis
import numpy as np
import pytest

from benchmark.data import store
from generators import textures

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
hypothesis.settings.load_profile("seeded")
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")
DATA = store.folder().absolute()


def pytest_runtest_setup(item):
    if item.get_closest_marker("download") and not all((DATA / name).exists() for name in store.checksums()):
        pytest.skip("the human data is not here; run python -m benchmark.fetch")


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    """No test writes to the user's cache, or reaches past this machine."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("MULTIORDER_DATA", str(DATA))


@dataclass
class Ran:
    status: int
    out: str
    err: str

    def refused(self, *causes):
        return self.status == 2 and all(cause in self.err for cause in causes)


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs `python -m MODULE ...` in tmp_path, within this process, which spares importing torch each time."""

    def run(line, *arguments):
        module, *words = line.split()
        monkeypatch.setattr(sys, "argv", [module, *words, *map(str, arguments)])
        with chdir(tmp_path), warnings.catch_warnings(), pytest.raises(SystemExit) as ended:
            warnings.filterwarnings("ignore", ".*found in sys.modules")
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        return Ran(ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def contents():
    """Every visible file under a folder, by its relative path."""

    def read(folder):
        files = {path.relative_to(folder).as_posix(): path for path in Path(folder).rglob("*") if path.is_file()}
        return {name: path.read_bytes() for name, path in files.items() if "/." not in f"/{name}"}

    return read


@pytest.fixture(scope="session")
def pan():
    """A texture that moves by whole pixels."""

    def clip(u, v, frames=16, height=96, width=128):
        margin = frames * max(abs(u), abs(v), 1)
        texture = textures.dead_leaves(np.random.default_rng(5), max(height, width) + 2 * margin)
        return np.stack([texture[margin - v * t :, margin - u * t :][:height, :width] for t in range(frames)])

    return clip


class Files(SimpleHTTPRequestHandler):
    """Serves byte ranges. While `server.cut` is set, it hangs up after that many bytes."""

    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        path = Path(self.translate_path(self.path))
        if not path.is_file():
            self.send_error(404)
            return
        data, asked = path.read_bytes(), self.headers["Range"]
        self.server.ranges.append(asked)
        self.send_response(206 if asked else 200)
        if asked:
            first, _, last = asked.removeprefix("bytes=").partition("-")
            end = min(int(last or len(data)), len(data) - 1)
            self.send_header("Content-Range", f"bytes {first}-{end}/{len(data)}")
            data = data[int(first) : end + 1]
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(data[: self.server.cut])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def serve():
    """Starts a web server on a folder."""
    servers = []

    def start(folder):
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder))
        server.cut, server.ranges, server.url = None, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def page():
    """A page in the system's Chromium. The test fails on a console error, or on a request that leaves the disk."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=which("chromium") or which("chromium-browser"))
        opened, faults = browser.new_page(viewport={"width": 1200, "height": 900}), []
        opened.on("console", lambda message: message.type == "error" and faults.append(message.text))
        opened.on("pageerror", lambda error: faults.append(error))
        opened.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
        yield opened
        browser.close()
    assert not faults
