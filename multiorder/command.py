"""What every command shares: exit statuses, notices and progress bars."""

import errno
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

from multiorder.errors import InputError

Advance = Callable[[float], None]
BAD_PATH = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.ENAMETOOLONG)


def application(*commands: Callable[..., Any], help: str | None = None) -> typer.Typer:
    """A Typer application with plain help and plain errors, whose subcommands are ``commands``."""
    app = typer.Typer(
        help=help,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 120},
    )
    for function in commands:
        app.command()(function)
    return app


def run(command: Callable[..., Any]) -> None:
    """Run a function or an ``application``. Exit with 2 for bad input, and 1 for a failure of the system."""
    # torch then asks for huge pages. Faults on small ones take a quarter of the time for large frames.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    _put_working_folder_last()
    app = command if isinstance(command, typer.Typer) else application(command)
    # A scheduler's kill then tidies up as Ctrl-C does.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app()
    except (InputError, OSError) as error:
        notice(f"error: {error}")
        sys.exit(2 if isinstance(error, InputError) or error.errno in BAD_PATH else 1)
    finally:
        signal.signal(signal.SIGTERM, before)


def _put_working_folder_last() -> None:
    """``python -m`` puts it first on the path, where a user's model.py would hide our package of that name."""
    home = str(Path(__file__).parents[1])
    if sys.path[0] == str(Path.cwd()) != home:
        sys.path[:] = [*sys.path[1:], home, sys.path[0]]


def notice(text: str) -> None:
    """Tell the user something, on standard error."""
    print(text, file=sys.stderr, flush=True)


@contextmanager
def progress_bar(title: str, total: float, done: float = 0, unit: str = "") -> Iterator[Advance]:
    """Show a bar with the time left, and yield the function that advances it.

    A negative amount is work that turned out to be done already. With a ``unit``, the count is shown too.
    In a log file, where no bar can be redrawn, a line is written after the first step and then twice a minute.
    """
    from tqdm.auto import tqdm

    log = not sys.stderr.isatty() and "ipykernel" not in sys.modules
    shown = (":" if log else "|{bar:24}|") + f" {{n:.0f}} of {{total:.0f}} {unit}," * bool(unit)
    with tqdm(
        desc=title,
        total=total,
        initial=done,
        file=_Lines() if log else None,
        mininterval=0 if log else 0.2,
        miniters=0,
        smoothing=0,
        delay=1e-3 * log,
        bar_format=f"{{desc}} {{percentage:3.0f}}%{shown} {{elapsed}} gone, {{remaining}} left",
    ) as bar:

        def advance(amount: float) -> None:
            if amount > 0:
                bar.update(min(amount, total - bar.n))
                bar.mininterval = 30 if log else 0.2
            else:
                bar.n, bar.initial = bar.n - amount, bar.initial - amount

        yield advance


class _Lines:
    """Turns each redrawing of a bar into a line of standard error."""

    def __init__(self) -> None:
        self.last = ""

    def write(self, text: str) -> None:
        if text.strip() not in ("", self.last):
            self.last = text.strip()
            notice(self.last)

    def flush(self) -> None:
        pass
