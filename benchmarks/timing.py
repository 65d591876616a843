"""Timing ours and its peers in turn, after checking that their answers agree."""

import re
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

SECONDS_PER_CASE = 1.5
MIN_ROUNDS, MAX_ROUNDS = 3, 300


def close(ours: Any, theirs: Any) -> bool:
    return np.allclose(ours, theirs, rtol=1e-6, atol=1e-9)


@dataclass(frozen=True)
class Case:
    name: str
    goal: float
    ours: Callable[[], Any]
    peers: Mapping[str, Callable[[], Any]]
    """By distribution name. The ratio is to the fastest."""
    agree: Callable[[Any, Any], bool] = close
    in_process: bool = True


def _megabytes(field: str) -> float:
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def peak_megabytes(function: Callable[[], Any]) -> str:
    """The most memory that a call adds. Only Linux can reset the high-water mark."""
    try:
        Path("/proc/self/clear_refs").write_text("5")
    except OSError:
        return "–"
    before = _megabytes("VmRSS")
    function()
    return f"{max(_megabytes('VmHWM') - before, 0):,.0f}"


def shown(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def measure(case: Case) -> str:
    """One row of a Markdown table."""
    answer = case.ours()
    for name, peer in case.peers.items():
        if not case.agree(answer, theirs := peer()):
            raise SystemExit(f"{case.name}: {name} answers {theirs}, and we answer {answer}.")
    runners = {"ours": case.ours, **case.peers}
    times: dict[str, list[float]] = {name: [] for name in runners}
    deadline = time.perf_counter() + SECONDS_PER_CASE
    while (rounds := len(times["ours"])) < MIN_ROUNDS or (rounds < MAX_ROUNDS and time.perf_counter() < deadline):
        for name, function in runners.items():
            start = time.perf_counter()
            function()
            times[name].append(time.perf_counter() - start)
            if times[name][-1] > 0.02:
                time.sleep(0.15)  # BLAS threads keep spinning after a call, and would slow the next runner.
    medians = {name: statistics.median(found) for name, found in times.items()}
    peer = min(case.peers, key=medians.__getitem__)
    ratio = medians[peer] / medians["ours"]
    memory = f"{peak_megabytes(case.ours)} / {peak_megabytes(case.peers[peer])}" if case.in_process else "–"
    cells = [
        case.name,
        shown(medians["ours"]),
        f"{peer} {version(peer)}: {shown(medians[peer])}",
        f"{ratio:.1f}×",
        f"{case.goal:g}×" + " **missed**" * (ratio < case.goal),
        memory,
    ]
    return f"| {' | '.join(cells)} |"
