"""Calls a function in a child process, whose crash the parent survives.

multiprocessing cannot do this from a Dask worker, nor from a script without a main guard.
Only our own two ends of a private pipe are ever unpickled.
"""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from multiorder.errors import InputError

Report = Callable[[Any], None]
PATIENCE = 2
"""Seconds to wait for a child's last output, since a process that it started may hold the pipe open."""


class ChildError(RuntimeError):
    """The child raised an exception, or died."""


class Child:
    """``python -m module``, started at the first call and again after each failure.

    With ``echo``, what it prints appears at once on our standard error. ``python`` finds another interpreter than
    ours, which brings its own libraries, and sees only this package and that of ``module``.
    """

    def __init__(
        self, module: str, *arguments: str, echo: bool = False, python: Callable[[], Path] | None = None
    ) -> None:
        self.module, self.arguments, self.echo, self.python = module, arguments, echo, python
        self.process: subprocess.Popen[bytes] | None = None

    def call(self, *request: Any, on_report: Report = lambda report: None) -> Any:
        """Pass ``request`` to the function that the child serves, and return its result."""
        process = self.process or self._start()
        assert process.stdin and process.stdout
        try:
            pickle.dump(request, process.stdin, protocol=5)
            process.stdin.flush()
            while (reply := pickle.load(process.stdout))[0] == "report":
                on_report(reply[1])
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            status = process.wait()
            self.listener.join(PATIENCE)
            last_words = self.printed.splitlines()[-3:]
            reply = "crash", ("\n".join([f"the process ended with status {status}", *last_words]),)
        kind, value = reply
        if kind == "result":
            return value
        self.close()
        raise {"input": InputError, "system": OSError, "crash": ChildError}[kind](*value)

    def close(self) -> None:
        """End the child, if it runs, and remove its temporary files."""
        if self.process:
            with suppress(BrokenPipeError), self.process:
                self.process.kill()
            self.listener.join(PATIENCE)
            self.process = None
            self.scratch.cleanup()

    def _start(self) -> subprocess.Popen[bytes]:
        line = [self.python() if self.python else sys.executable, "-P", "-u", "-m", self.module, *self.arguments]
        self.scratch = tempfile.TemporaryDirectory(prefix="multiorder-")
        path = os.pathsep.join(sys.path)
        if self.python:
            # Copies, since the folder that holds our packages may also hold libraries that are built for our Python.
            path = self.scratch.name
            for package in ("multiorder", self.module.partition(".")[0]):
                shutil.copytree(Path(__file__).parents[1] / package, Path(path, package))
        environment = os.environ | {"PYTHONPATH": path, "TMPDIR": self.scratch.name}
        output, inlet = os.pipe()
        self.process = subprocess.Popen(
            line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=inlet, env=environment
        )
        os.close(inlet)
        self.printed, self.listener = "", threading.Thread(target=self._listen, args=[output], daemon=True)
        self.listener.start()
        return self.process

    def _listen(self, output: int) -> None:
        while text := os.read(output, 2**16).decode(errors="replace"):
            self.printed = (self.printed + text)[-2000:]
            if self.echo:
                print(text, end="", file=sys.stderr, flush=True)
        os.close(output)


def serve(function: Callable[..., Any]) -> None:
    """Answer each request with ``function(report, *request)`` until the parent goes away."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # No library may touch the pipes: what it prints goes to standard error, and a prompt gets no answer.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def send(kind: str, value: Any) -> None:
        replies.write(pickle.dumps((kind, value), protocol=5))
        replies.flush()

    while requests.peek(1):
        request = pickle.load(requests)
        try:
            send("result", function(lambda report: send("report", report), *request))
        except InputError as error:
            send("input", (str(error),))
        except Exception as error:
            if isinstance(error, OSError) and error.errno:
                send("system", (error.errno, error.strerror, error.filename))
            else:
                send("crash", (traceback.format_exc(limit=-3),))
