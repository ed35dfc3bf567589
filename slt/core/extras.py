"""Libraries that only some users need, and so are installed as extras."""

from importlib import import_module
from typing import Any

from slt.core.errors import SltError


def import_extra(module: str, extra: str, purpose: str) -> Any:
    """The module, or an error that says how to get it. `purpose` is the subject of that message."""
    try:
        return import_module(module)
    except ImportError:
        remedy = f'in slt\'s source folder, run pip install ".[{extra}]"'
        raise SltError(f"{purpose} needs the `{extra}` extra: {remedy}") from None
