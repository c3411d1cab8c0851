"""Serves ``generators.scenes.renderer``."""

from importlib import import_module
from typing import Any

from multiorder.child import Report, serve


def dispatch(report: Report, module: str, function: str, *arguments: Any) -> Any:
    """Imports happen here, once Blender's and PyBullet's greetings have somewhere else to go."""
    return getattr(import_module(f"{__package__}.{module}"), function)(*arguments, report)


serve(dispatch)
