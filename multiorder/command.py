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
def progress_bar(title: str, total: float, done: float = 0) -> Iterator[Advance]:
    """Show a bar with the time left, and yield the function that advances it.

    In a log file, where no bar can be redrawn, a line is written twice a minute.
    """
    from tqdm.auto import tqdm

    interval = 0.2 if sys.stderr.isatty() else 30
    with tqdm(
        desc=title,
        total=total,
        initial=done,
        mininterval=interval,
        maxinterval=60,
        smoothing=0.05,
        bar_format="{desc} {percentage:3.0f}%|{bar:24}| {elapsed} gone, {remaining} left",
    ) as bar:
        yield lambda amount: bar.update(min(amount, total - bar.n))
