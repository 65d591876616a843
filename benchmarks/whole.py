"""The default benchmark, from the command to its report, beside a script on the same folds.

`python benchmarks/whole.py FOLDER`, where FOLDER holds german.csv and taiwan.csv.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

TABLES = {"german": ("status", "bad"), "taiwan": ("default.payment.next.month", "1")}
ROUNDS = 3


def timed(folder: str, *arguments: object) -> tuple[float, float]:
    """Seconds, and the peak MB of the largest process."""
    start, command = time.perf_counter(), ["/usr/bin/time", "-f", "%M", sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024


def compare(file: Path, target: str, event: str) -> str:
    ours = ["-m", "workbench", "benchmark", file, "--target", target, "--event", event, "--no-cache", "--out", "ours"]
    peer = [Path(__file__).with_name("peer_script.py").resolve(), file, target, event, "folds.csv", "peer"]
    with tempfile.TemporaryDirectory() as folder:
        timed(folder, *ours)
        tested = pd.read_csv(Path(folder, "ours", "predictions.csv"), usecols=["row", "repeat", "fold"])
        tested.drop_duplicates().to_csv(Path(folder, "folds.csv"), index=False)
        runs = [(*timed(folder, *ours), timed(folder, *peer)[0]) for _ in range(ROUNDS)]
        best = [pd.read_csv(Path(folder, side, "summary.csv"))["auc"].max() for side in ("ours", "peer")]
    own, peak, other = map(statistics.median, zip(*runs, strict=True))
    times = f"{own:.1f} s | {other:.1f} s | {other / own:.1f}×"
    return f"| {file.stem} | {times} | {best[0]:.3f} / {best[1]:.3f} | {peak:.0f} |"


if __name__ == "__main__":
    print("| Table | Ours | The script | Ratio | Best AUC, ours / script | Our peak MB |\n" + "| --- " * 6 + "|")
    for name, (target, event) in TABLES.items():
        print(compare(Path(sys.argv[1], f"{name}.csv").resolve(), target, event), flush=True)
