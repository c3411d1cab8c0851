"""--container, against a stand-in for the Docker engine that runs the job on this machine."""

import json
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

JOB = "generators --stimuli shapes --size 48 --frames 2 --scenes 2"


class Engine(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def reply(self, body, status=200):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        if "/images/" in self.path and "/generate/" not in self.path:
            self.reply({"message": "No such image"}, 404)
        elif "/logs" in self.path:
            text = self.server.job.stdout
            self.reply(struct.pack(">BxxxL", 1, len(text)) + text)
        else:
            self.reply({"ApiVersion": "1.43", "Id": "one", "Config": {"Tty": False}})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if "/create" in self.path:
            self.server.created = json.loads(body)
        elif "/start" in self.path:
            words = self.server.created["Cmd"]
            for mount in self.server.created["HostConfig"]["Mounts"]:
                words = [word.replace(f"={mount['Target']}", f"={mount['Source']}") for word in words]
            command = [sys.executable, "-m", "generators", *words]
            self.server.job = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.reply({"Id": "one", "StatusCode": self.server.job and self.server.job.returncode})

    def do_DELETE(self):
        self.server.removed = True
        self.reply({})

    def log_message(self, *arguments):
        pass


@pytest.fixture
def engine(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Engine) as server:
        server.job = server.removed = None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()


def test_the_container_runs_the_same_job(engine, cli, tmp_path, contents):
    cli(f"{JOB} --out host")
    ran = cli(f"{JOB} --container --out", "in a box")
    assert ran.status == 0 and "2 scenes made" in ran.err
    assert contents(tmp_path / "in a box") == contents(tmp_path / "host")
    assert engine.created["NetworkDisabled"] and engine.removed
    assert cli(f"{JOB} --container --seed 9 --out host").refused("another run")


def test_a_missing_image_names_its_build_command(engine, cli, tmp_path):
    assert cli(f"{JOB} --container --image other --out d").refused("docker build -t other")
    assert not (tmp_path / "d").exists()
