"""Run the SAS, Stata and SPSS reader in a child process.

ReadStat, the C library under pyreadstat, can end in a segmentation fault on a damaged file. The child has the
file as its standard input, and writes pickled tables to its standard output, followed by its notes or its error.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

import pyarrow as pa

from workbench.core.errors import WorkbenchError
from workbench.io.containers import translate_read_errors
from workbench.io.context import ReadContext

CHILD_ARGUMENTS = ["-P", "-c", "from workbench.io.isolation import write_tables; write_tables()"]


def iter_isolated_tables(format_name: str, file: IO[bytes], context: ReadContext) -> Iterator[pa.Table]:
    """Yield what `iter_statistical_tables` yields, or raise FileError if the reader crashes."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    with tempfile.NamedTemporaryFile(delete_on_close=False) as request:  # It may be too long for a command line.
        pickle.dump((format_name, replace(context, is_required=None)), request)
        request.close()
        command = [sys.executable, *CHILD_ARGUMENTS, request.name]
        with subprocess.Popen(command, stdin=file, stdout=subprocess.PIPE, env=environment) as child:
            try:
                while isinstance(message := _receive_message(child, format_name), pa.Table):
                    yield message
            finally:
                child.kill()
    if isinstance(message, WorkbenchError):
        raise message
    for note in message:
        context.add_note(note)


def _receive_message(child: subprocess.Popen[bytes], format_name: str) -> pa.Table | list[str] | WorkbenchError:
    assert child.stdout is not None
    with translate_read_errors(format_name, (ChildProcessError,)):
        try:
            return pickle.load(child.stdout)
        except (EOFError, pickle.UnpicklingError) as error:
            raise ChildProcessError(f"its reader ended with exit code {child.wait()}") from error


def write_tables() -> None:
    """Serve the request in the file that `sys.argv` names. This is the child's entry point."""
    from workbench.io.statistical import iter_statistical_tables

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C, and ends the child.
    format_name, context = pickle.loads(Path(sys.argv[1]).read_bytes())
    try:
        for table in iter_statistical_tables(format_name, sys.stdin.buffer, context):
            _send_message(table)
        _send_message(context.notes)
    except WorkbenchError as error:
        _send_message(error)


def _send_message(message: object) -> None:
    try:
        pickle.dump(message, sys.stdout.buffer)
        sys.stdout.buffer.flush()
    except BrokenPipeError:  # The parent was killed.
        os._exit(1)
