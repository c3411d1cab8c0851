"""The render worker's own Python environment.

Blender's module is built for one Python, and none is built for ours. Kubric needs the compositor of Blender 4, whose
Python is 3.11, as is that of PyBullet's last wheel. So the worker, and all that it imports, keeps to 3.11.
"""

import os
import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

from multiorder import atomic, command
from multiorder.errors import UnavailableError

PYTHON = "3.11"
REQUIREMENTS = Path(__file__).with_name("worker") / "requirements.txt"
FOLDER = Path(sys.prefix) / "blender"
"""Inside our own environment, so that it is shared and deleted with it."""
INTERPRETER = FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
RECORD = FOLDER / REQUIREMENTS.name
"""What is installed. It is written last."""


def interpreter() -> Path:
    """The worker's Python. Blender, PyBullet and Kubric are installed first, unless these versions are there."""
    if not _installed():
        with FileLock(FOLDER.with_suffix(".lock")):
            if not _installed():
                _install()
    return INTERPRETER


def _installed() -> bool:
    return INTERPRETER.exists() and RECORD.exists() and RECORD.read_text() == REQUIREMENTS.read_text()


def _install() -> None:
    command.notice(f"Installing Blender and Kubric, 1.5 GB, into {FOLDER}. This happens once.")
    _uv("venv", "--no-project", "--allow-existing", "--python", PYTHON, FOLDER)
    _uv("pip", "sync", "--python", INTERPRETER, REQUIREMENTS)
    atomic.write_text(RECORD, REQUIREMENTS.read_text())


def _uv(*words: str | Path) -> None:
    done = subprocess.run([find_uv_bin(), "--quiet", *words], capture_output=True, text=True)
    if done.returncode:
        raise UnavailableError(f"cannot install the renderer; --container needs none. uv says:\n{done.stderr.strip()}")
