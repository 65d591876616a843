"""The part of a report on protected groups."""

import pandas as pd

from workbench.report.frames import frame_table
from workbench.report.page import Block

HEADINGS = {
    "false_positive_rate": "Non-events flagged",
    "false_negative_rate": "Events missed",
    "false_omission_rate": "Events among the unflagged",
    "calibration": "Seen ÷ forecast",
}
ABOUT = (
    "Leaving out a protected column is no guarantee, since other inputs can carry it. Where groups differ in their "
    "event rates, no imperfect forecast can have both equal error rates and equal calibration. Seen ÷ forecast is "
    "the events that happened over those that the probabilities add up to, and is ideally 1. Small figures are 95% "
    "intervals."
)


def group_blocks(groups: pd.DataFrame, *, is_weighted: bool) -> list[Block]:
    tables = [
        frame_table(
            rows.drop(columns=["protected", "probability"], errors="ignore"),
            str(name),
            headings=HEADINGS,
            is_weighted=is_weighted,
        )
        for name, rows in groups.groupby("protected", sort=False)
    ]
    return [ABOUT, *tables]
