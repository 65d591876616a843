"""Ways to split a task's rows. Pass the result to `benchmark` as `split`."""

from workbench.resampling.at_random import bootstrap, hold_out, k_fold, leave_one_out
from workbench.resampling.by_time import by_time
from workbench.resampling.given import from_column, from_pairs
from workbench.resampling.splits import Split, Splits

__all__ = [
    "Split",
    "Splits",
    "bootstrap",
    "by_time",
    "from_column",
    "from_pairs",
    "hold_out",
    "k_fold",
    "leave_one_out",
]
