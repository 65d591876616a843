"""A scorecard or rules as a workbook with live formulas."""
