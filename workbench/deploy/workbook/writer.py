"""Writing the workbook. Its formulas look points and probabilities up, so an edit there changes the scores."""

import textwrap
from collections.abc import Callable, Sequence
from typing import IO, Any

import numpy as np
import pandas as pd
import xlsxwriter

from workbench.core.declaration import column_named
from workbench.core.errors import OptionError
from workbench.core.labels import MISSING, UNSEEN
from workbench.deploy.workbook.cells import CellReader
from workbench.deploy.workbook.sheets import ROW, Cases, Sheet, number
from workbench.deploy.workbook.values import list_carried_cells, list_input_cells
from workbench.harness.model import Model
from workbench.models import RuleSet, Scorecard
from workbench.models.linear.scorecard import DECISION_COLUMNS, REASONS
from workbench.models.trees.conditions import Condition

EMPTY_CASES, MAX_CASES, MAX_RULES = 50, 10_000, 1000
RULE_WIDTH, LINE_HEIGHT = 90, 15.5  # in characters, and in points

# By default a number, on the right, runs into the label in the next column and stands far from its heading.
BOOK_OPTIONS = {
    "default_date_format": "yyyy-mm-dd",
    "default_format_properties": {"align": "left", "valign": "top"},
    "in_memory": True,  # Otherwise the cells pass through temporary files outside the output guard.
    "remove_timezone": True,
}
TEXT_FORMAT_ID = 49  # The built-in format "@".
# In a cell that is not formatted as text, a typed label such as 1-3 or 007 becomes a date or a number.
INPUT_FORMATS = {"category": TEXT_FORMAT_ID, "date": "yyyy-mm-dd", "number": "General"}
HOW_TO_USE = (
    "Type cases in the white columns of Score. For more rows, fill down both Score and Work.",
    "Work and Keys hold the steps of the formulas. A cell that they cannot read gives #N/A.",
)
ON_EDITING_POINTS = (
    "Edited points or cut-offs change the scores, but not the priority of the reasons; export again for that."
)

Helper = Callable[[str, str], str]


def write_workbook(
    model: Model, file: IO[bytes], cases: pd.DataFrame | None, carry: Sequence[str], grades: bool
) -> None:
    card = model.estimator if isinstance(model.estimator, Scorecard) else None
    rules = None if card else model.rules()
    if rules is not None and len(rules) > MAX_RULES:
        raise OptionError(
            f"A workbook holds at most {MAX_RULES:,} rules, and this model has {len(rules):,}; export it as SQL."
        )
    if cases is not None and len(cases) > MAX_CASES:
        raise OptionError(f"A workbook scores at most {MAX_CASES:,} rows, not {len(cases):,}; use `workbench score`.")
    given = None if cases is None else model.inputs.encode(cases)
    with xlsxwriter.Workbook(file, BOOK_OPTIONS) as book:
        sheet = Cases(book, "Score", EMPTY_CASES if cases is None else len(cases))
        header = ["Variable", "Bin", "Points", "Priority as a reason"] if card else []
        table = Sheet(
            book, "Card" if card else "Rules", header, [24, 50, 10, 22] if card else [6, RULE_WIDTH, *[12] * 8]
        )
        settings = Sheet(book, "Settings", ["Setting", "Value"], [44, 44])
        work, keys = (
            Cases(book, "Work", sheet.cases),
            Sheet(book, "Keys", ["Variable", "Label or edge", "Code or bin"], [24, 30, 12]),
        )
        cells = {}
        if cases is not None:
            for name in dict.fromkeys(column_named(cases, str(name), "carry") for name in carry):
                sheet.column(name)
                sheet.fill(list_carried_cells(cases[name]))
        reader = CellReader(model.inputs, work, keys)
        for column in model.inputs:
            input_style = book.add_format({"num_format": INPUT_FORMATS[column.type]})
            cells[column.name] = reader.read_cell(column, sheet.column(column.name, style=input_style))
            if given is not None:
                assert given.source is not None
                sheet.fill(list_input_cells(column, given.source[column.name], given.column(column.name)))
        settings.add(["Model", model.name])
        settings.add(["Predicts", model.target.name])
        if card:
            outputs = _card(model, card, cells, table, settings, keys, work.column)
            outputs |= {"grade": _grade(card, outputs["points"], settings)} if grades else {}
        else:
            assert rules is not None
            outputs = _rules(rules, cells, table, settings, work)
            table.sheet.set_column(1, 1, RULE_WIDTH, book.add_format({"text_wrap": True}))
            shown = book.add_format({"num_format": "0.0%" if rules.labels else "General"})
            table.sheet.set_column(3, 2 + rules.values.shape[1], 18, shown)
        if model.required_columns:
            is_empty = _test_all_missing(model, cells, work)
            for name in outputs.keys() & {"predicted", *DECISION_COLUMNS}:
                outputs[name] = f'IF({is_empty},"",{outputs[name]})'
        # A row stays blank until something is typed in it. In given rows, blanks are missing values.
        typed = f"COUNTA($A{ROW}:{xlsxwriter.utility.xl_col_to_name(sheet.columns - 1)}{ROW})"
        for heading, formula in outputs.items():
            style = book.add_format(
                {"bg_color": "#EEF5FA", "num_format": "0.0%" if heading.startswith("probability") else "General"}
            )
            sheet.column(heading, formula if given is not None else f'IF({typed}=0,"",{formula})', style)
        for line in ("", *HOW_TO_USE, *[ON_EDITING_POINTS] * bool(card)):
            settings.add([line])


def _test_all_missing(model: Model, cells: dict[str, str], work: Cases) -> str:
    """Return the formula that is true where every required column is missing."""
    indicators = []
    for column in model.inputs:
        if column.name in model.required_columns:
            missing_value = MISSING if column.is_category else '""'
            indicators.append(
                work.column(f"{column.name}: is present", f"IF({cells[column.name]}={missing_value},0,1)")
            )
    return f"SUM({indicators[0]}:{indicators[-1].partition('!')[2]})=0"


def _setting(settings: Sheet, name: str, value: Any) -> str:
    settings.add([name, value])
    return settings.span(1, settings.rows - 1)


def _card(
    model: Model, card: Scorecard, cells: dict[str, str], table: Sheet, settings: Sheet, keys: Sheet, helper: Helper
) -> dict[str, str]:
    table.add(["(constant)", "", card.constant_points_])
    places, constant = [], table.span(2, 1)
    priorities = card.get_reason_priorities(model.lowest_approved)
    for bins, points, urgency in zip(card.bins_, card.points_, priorities, strict=True):
        value, first, start, last = cells[bins.name], table.rows, keys.rows, len(bins.edges)
        for row in zip(bins.labels(), points, urgency, strict=True):
            table.add([bins.name, *row])
        for slot, own in enumerate(bins.bin_of_slot.tolist()):
            keys.add([bins.name, bins.edges[slot] if slot < last else f"(slot {slot + 1})", first + own + 1])
        if bins.column.is_category:
            slot_formula = f"IF({value}>=0,{value}+1,{len(bins.column.levels)}-{value})"
        else:
            slot_formula = f"1+SUMPRODUCT(--({value}>{keys.span(1, start, last)}))" if last else "1"
            for offset, code in enumerate(bins.special):
                slot_formula = f"IF({value}={number(code)},{last + 3 + offset},{slot_formula})"
            slot_formula = f'IF({value}="",{last + 2},{slot_formula})'
        places.append(
            helper(f"{bins.name}: row of Card", f"INDEX({keys.span(2, start, len(bins.bin_of_slot))},{slot_formula})")
        )

    def looked_up(column: int, what: str) -> str:
        pairs = zip(card.bins_, places, strict=True)
        found = [
            helper(f"{bins.name}: {what}", f"INDEX({table.span(column, 0, table.rows)},{place})")
            for bins, place in pairs
        ]
        return f"{found[0]}:{found[-1].partition('!')[2]}"

    points_cells, urgency_cells, scale, start = looked_up(2, "points"), looked_up(3, "order"), card.scale_, keys.rows
    for bins in card.bins_:
        keys.add([bins.name, "(reason)"])
    total = helper("points", f"{constant}+SUM({points_cells})")
    names = {
        "Points at the base odds": scale.base_points,
        "Base odds, non-events to 1": scale.base_odds,
        "Points that double the odds": scale.pdo,
    }
    names |= {
        "Lowest points approved": model.lowest_approved,
        "Non-event": model.target.classes[0],
        "Event": model.target.classes[1],
    }
    base, odds, pdo, cutoff, good, bad = (_setting(settings, *pair) for pair in names.items())
    outputs = {
        "probability": f"1/(1+{odds}*2^(({total}-{base})/{pdo}))",
        "predicted": f"IF({total}<{cutoff},{bad},{good})",
        "points": total,
    }
    for rank in range(1, REASONS + 1):
        worst = f"LARGE({urgency_cells},{rank})"
        name = f"INDEX({keys.span(0, start, len(places))},MOD({worst},{len(places) + 1}))"
        outputs[f"reason_{rank}"] = f'IF({worst}>0,{name},"")' if rank <= len(places) else '""'
    return outputs


def _grade(card: Scorecard, total: str, settings: Sheet) -> str:
    pairs = zip(card.grade_names, card.grade_floors_, strict=False)
    missed = [f"({total}<{_setting(settings, f'Lowest points of grade {name}', floor)})" for name, floor in pairs]
    return f'MID("{"".join(card.grade_names)}",{"+".join(["1", *missed])},1)'


def _holds(condition: Condition, value: str) -> str:
    if condition.column.is_category:
        codes = [*condition.levels, *[MISSING] * condition.missing, *[UNSEEN] * condition.unseen]
        return f"ISNUMBER(MATCH({value},{{{','.join(map(str, codes))}}},0))" if codes else "FALSE"
    tests = [f"{value}>{number(condition.low)}"] if np.isfinite(condition.low) else []
    tests += [f"{value}<={number(condition.high)}"] if np.isfinite(condition.high) else []
    inside = "FALSE" if condition.low >= condition.high else f"AND({','.join(tests or ['TRUE'])})"
    for code in condition.column.special_codes:
        inside = f"IF({value}={number(code)},{str(code in condition.matched_codes).upper()},{inside})"
    return f'IF({value}="",{str(condition.missing).upper()},{inside})'


def _rules(rules: RuleSet, cells: dict[str, str], table: Sheet, settings: Sheet, work: Cases) -> dict[str, str]:
    binary = len(rules.labels) == 2
    names = ["probability"] if binary else [f"probability_{label}" for label in rules.labels] or ["predicted"]
    table.add(["Rule", "Conditions", "Cases", *names, *["predicted"] * (len(names) > 1)], table.bold)
    for row in zip(
        range(1, len(rules) + 1),
        rules.texts(complete=True),
        rules.facts["cases"],
        *rules.values.T,
        *[rules.forecasts] * (len(names) > 1),
        strict=True,
    ):
        # LibreOffice does not fit a row to its wrapped text on opening.
        table.sheet.set_row(table.rows, LINE_HEIGHT * len(textwrap.wrap(row[1], RULE_WIDTH) or [""]))
        table.add(row)
    tests = [
        ",".join(_holds(condition, cells[condition.column.name]) for condition in rule) or "TRUE"
        for rule in rules.rules
    ]
    met = [work.column(f"rule {place}", f"IF(AND({test}),1,0)") for place, test in enumerate(tests, 1)]
    span = f"{met[0]}:{met[-1].partition('!')[2]}"
    rule = work.column("rule", f"IF(SUM({span})>0,MATCH(1,{span},0))")  # The sum passes any error on.
    names += ["predicted"] * (len(names) > 1)
    outputs = {name: f"INDEX({table.span(3 + place, 1, len(rules))},{rule})" for place, name in enumerate(names)}
    if binary:
        pairs = {"The event is forecast above": rules.cutoff, "Non-event": rules.labels[0], "Event": rules.labels[1]}
        cutoff, good, bad = (_setting(settings, *pair) for pair in pairs.items())
        outputs["predicted"] = f"IF({outputs['probability']}>{cutoff},{bad},{good})"
    return outputs | {"rule": rule}
