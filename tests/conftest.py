import os
import runpy
import subprocess
import sys
import threading
import time
import warnings
from contextlib import chdir
from dataclasses import dataclass, replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from shutil import which

import cv2
import hypothesis
import numpy as np
import pytest

from benchmark.data import store
from benchmark.suites import open_suite
from generators import textures

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
hypothesis.settings.load_profile("seeded")
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")
DATA = store.folder().absolute()


def pytest_runtest_setup(item):
    if item.get_closest_marker("download") and not all((DATA / name).exists() for name in store.checksums()):
        pytest.skip("the human data is not here; run python -m benchmark.fetch")


def pytest_sessionfinish(session):
    """With MULTIORDER_NO_SKIPS, as .ci/run sets it where the data is on hand, a skipped test is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("MULTIORDER_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, although their data should be here.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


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


@pytest.fixture
def start(tmp_path):
    """Starts `python -m MODULE ...` in tmp_path, as a process of its own."""
    processes = []

    def run(line, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": tmp_path} | options
        processes.append(subprocess.Popen([sys.executable, "-m", *line.split()], **options))
        return processes[-1]

    yield run
    for process in processes:
        with process:
            process.kill()


@pytest.fixture(scope="session")
def wait_for():
    def wait(condition):
        for _ in range(6000):
            if found := condition():
                return found
            time.sleep(0.02)
        raise TimeoutError

    return wait


@pytest.fixture
def footage(tmp_path, pan):
    """A user's smallest dataset: frames that move by (2, 0), and their flow."""
    for folder in ("frames", "flow"):
        (tmp_path / "mine" / folder).mkdir(parents=True)
    for t, frame in enumerate(pan(2, 0, frames=6)):
        cv2.imwrite(str(tmp_path / f"mine/frames/img{t + 7}.png"), frame)
    for t in range(5):
        cv2.writeOpticalFlow(str(tmp_path / f"mine/flow/{t}.flo"), np.full((96, 128, 2), (2, 0), np.float32))
    return tmp_path / "mine"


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
    """Serves byte ranges. While `server.cut` is set, it hangs up after that many bytes.

    It answers 503 as often as `server.busy` says, and sends /signed on to `server.redirect`.
    """

    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        self.server.paths.append(self.path)
        if self.server.busy or self.path == "/signed":
            self.send_response(503 if self.server.busy else 302)
            self.send_header("Location", self.server.redirect)
            self.end_headers()
            self.server.busy = max(0, self.server.busy - 1)
            return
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
        server.busy, server.redirect, server.paths = 0, "", []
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
        opened, faults = browser.new_context(viewport={"width": 1200, "height": 900}).new_page(), []
        opened.on("console", lambda message: message.type == "error" and faults.append(message.text))
        opened.on("pageerror", lambda error: faults.append(error))
        opened.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
        yield opened
        browser.close()
    assert not faults


@pytest.fixture(scope="session")
def short():
    """The first scenes of a suite."""

    def first(name, scenes):
        suite = open_suite(name)
        return replace(suite, probes=suite.probes.first(scenes))

    return first
