"""`slt-gui`, and what `slt review` calls. Qt is imported only once it is known to be there."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from slt.asr_nbest.source import ReadOptions
from slt.core.errors import SltError
from slt.core.extras import import_extra

_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def launch(
    file: Path | None = None, model: Path | None = None, reading: ReadOptions | None = None
) -> int:
    """Show the window until it is closed, and give the exit status."""
    _check_qt()
    if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):
        raise SltError(
            "the review window needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set; "
            "run it on a desktop, or connect with ssh -X"
        )
    from slt_gui.application import run

    return run(file, model, reading)


def _check_qt() -> None:
    if find_spec("PySide6") is None:
        import_extra("PySide6", "gui", "the review window")
    try:
        import_module("PySide6.QtWidgets")
    except ImportError as error:
        raise SltError(
            f"Qt is installed but cannot be loaded ({error}); install that library with your "
            "system's package manager"
        ) from None


def main() -> None:
    """`slt-gui` is `slt review` without a console."""
    from slt.cli.main import main as command

    sys.argv.insert(1, "review")
    command()
