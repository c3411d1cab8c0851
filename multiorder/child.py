"""Calls a function in a child process, whose crash the parent survives.

multiprocessing cannot do this from a Dask worker, nor from a script without a main guard.
Only our own two ends of a private pipe are ever unpickled.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from multiorder.errors import InputError

Report = Callable[[Any], None]


class ChildError(RuntimeError):
    """The child raised an exception, or died."""


class Child:
    """``python -m module``, started at the first call and again after each failure."""

    def __init__(self, module: str, *arguments: str) -> None:
        self.command = [sys.executable, "-P", "-u", "-m", module, *arguments]
        self.process: subprocess.Popen[bytes] | None = None
        self.shown = 0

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
            last_words = self.log.read_text(errors="replace").splitlines()[-3:]
            reply = "crash", ("\n".join([f"the process ended with status {status}", *last_words]),)
        kind, value = reply
        if kind == "result":
            return value
        self.close()
        raise {"input": InputError, "system": OSError, "crash": ChildError}[kind](*value)

    def printed(self) -> str:
        """What the child has printed since this was last asked."""
        if not self.process:
            return ""
        with self.log.open("rb") as log:
            log.seek(self.shown)
            fresh = log.read()
        self.shown += len(fresh)
        return fresh.decode(errors="replace")

    def close(self) -> None:
        """End the child, if it runs, and remove its temporary files."""
        if self.process:
            with suppress(BrokenPipeError), self.process:
                self.process.kill()
            self.process = None
            self.scratch.cleanup()

    def _start(self) -> subprocess.Popen[bytes]:
        self.scratch = tempfile.TemporaryDirectory(prefix="multiorder-")
        self.log, self.shown = Path(self.scratch.name, "log"), 0
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": self.scratch.name}
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, env=environment
            )
        return self.process


def serve(function: Callable[..., Any]) -> None:
    """Answer each request with ``function(report, *request)`` until the parent goes away."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever libraries print goes to the log, not down the pipe.

    def send(kind: str, value: Any) -> None:
        replies.write(pickle.dumps((kind, value), protocol=5))
        replies.flush()

    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        request = pickle.load(sys.stdin.buffer)
        try:
            send("result", function(lambda report: send("report", report), *request))
        except InputError as error:
            send("input", (str(error),))
        except Exception as error:
            if isinstance(error, OSError) and error.errno:
                send("system", (error.errno, error.strerror, error.filename))
            else:
                send("crash", (traceback.format_exc(limit=-3),))
