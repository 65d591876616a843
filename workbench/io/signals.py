"""Keep signals from interrupting a file operation or skipping its cleanup.

Python runs signal handlers on the main thread only, and only that thread can install them.
"""

import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

# The default action of these signals ends the process without running `finally` blocks. Windows has no SIGHUP.
TERMINATION_SIGNALS = [member for member in signal.Signals if member.name in ("SIGTERM", "SIGHUP")]

type SignalHandler = Callable[[int, FrameType | None], None]

_critical_section_lock = threading.RLock()


@contextmanager
def defer_signals() -> Iterator[None]:
    """Run a short critical section to its end before Ctrl-C or a termination signal takes effect.

    On a worker thread, this requires `clean_up_on_termination` to be active on the main thread.
    """
    pending_signals: list[int] = []
    # getsignal returns None for a handler that was not installed from Python, which cannot be restored.
    signals = [number for number in (signal.SIGINT, *TERMINATION_SIGNALS) if signal.getsignal(number) is not None]
    try:
        with _install_handler(signals, lambda number, frame: pending_signals.append(number)), _critical_section_lock:
            yield
    finally:
        for number in pending_signals:
            signal.raise_signal(number)


@contextmanager
def clean_up_on_termination(clean_up: Callable[[], None]) -> Iterator[None]:
    """Call `clean_up` before a termination signal ends the process. An application's own handlers are kept."""
    owner_pid = os.getpid()

    def terminate(number: int, frame: FrameType | None) -> None:
        try:
            if os.getpid() == owner_pid:  # A forked child inherits the handler.
                _critical_section_lock.acquire()  # Never released, so that no thread starts another write.
                clean_up()
        finally:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
            os._exit(128 + number)  # The default action does not apply to a container's PID 1.

    signals = [number for number in TERMINATION_SIGNALS if signal.getsignal(number) is signal.SIG_DFL]
    with _install_handler(signals, terminate):
        yield


@contextmanager
def _install_handler(signals: Iterable[int], handler: SignalHandler) -> Iterator[None]:
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in signals:
                stack.callback(signal.signal, number, signal.signal(number, handler))
        yield
