"""The one typing step: whatever a table's cells hold becomes numbers, dates or categories."""

from workbench.core.cells.columns import to_dates, to_numbers
from workbench.core.cells.frames import as_frame
from workbench.core.cells.table import type_table

__all__ = ["as_frame", "to_dates", "to_numbers", "type_table"]
