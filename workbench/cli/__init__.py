"""The command line: options in, one workflow call, exit code out.

Nothing heavy is imported until a command runs, so `--help` answers at once.
"""

import atexit
import gc
import sys
import warnings
from typing import Any

from workbench.core.escaping import escape_control_characters


def load_app() -> Any:
    from workbench.cli import commands, deployment  # noqa: F401  (importing registers them)
    from workbench.cli.options import app

    return app


def main() -> None:
    gc.set_threshold(200_000)  # Imports make millions of lasting objects, and looking for garbage in them is slow.
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")  # A console that lacks a letter must not lose the run.
    format_warning = warnings.formatwarning  # Libraries' warnings can quote a column name or a label.
    warnings.formatwarning = lambda *args, **kwargs: escape_control_characters(format_warning(*args, **kwargs))
    atexit.register(gc.freeze)  # Nor is it worth looking on the way out.
    load_app()(prog_name="workbench")
