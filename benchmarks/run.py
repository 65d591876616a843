"""Time the workbench beside its peers, on simulated data: `python benchmarks/run.py [GROUP ...]`."""

import os
import platform
import sys

import binning_cases
import black_box_cases
import command_cases
import kernel_cases
import measure_cases
import model_cases
import tree_cases
from timing import measure

GROUPS = {
    **measure_cases.GROUPS,
    **binning_cases.GROUPS,
    **model_cases.GROUPS,
    **kernel_cases.GROUPS,
    **tree_cases.GROUPS,
    **black_box_cases.GROUPS,
    **command_cases.GROUPS,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(GROUPS):
        raise SystemExit(f"Unknown: {', '.join(unknown)}. The groups are {', '.join(GROUPS)}.")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
    print("| Work | Ours | Fastest peer | Ratio | Goal | Peak MB, ours / peer |\n" + "| --- " * 6 + "|")
    for name in names or GROUPS:
        for case in GROUPS[name]():
            print(measure(case), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
