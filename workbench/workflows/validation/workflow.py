"""From the user's arguments to a validation."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from workbench.core import roles
from workbench.core.cells import as_frame, type_table
from workbench.core.cells.frames import name_in
from workbench.core.declaration import Names, as_tuple, column_named
from workbench.core.errors import OptionError, counted, listing
from workbench.core.labels import label_text
from workbench.core.paths import get_source_paths
from workbench.core.rivals import Rival
from workbench.core.score_levels import ScoreOrder, encode_score
from workbench.core.target import Target, read_target
from workbench.harness.model import Model, checked_model
from workbench.workflows.validation.grade_order import order_grades, resolve_levels
from workbench.workflows.validation.later import Later, Roles
from workbench.workflows.validation.result import Validation
from workbench.workflows.validation.subject import of_columns, of_model


def validate(
    model: Model | None,
    table: Any,
    *,
    target: str | None = None,
    time: str | None = None,
    weight: str | None = None,
    count: str | None = None,
    group: str | None = None,
    population_rate: float | None = None,
    protected: Names = (),
    score: str | None = None,
    grade: str | None = None,
    event: Any = None,
    ignore_label: Any = (),
    blank_label: Any = None,
    higher_is_safer: bool = False,
    score_cutoff: float | str | None = None,
    score_order: ScoreOrder = (),
    reference: Any = None,
    test_from: Any = None,
    exclude: Names = (),
) -> Validation:
    """Check a model on later rows: for drift and, where they have outcomes, for performance and fairness.

    A model finds its target, and any time, weight, count, group and protected columns, by the names that it was fitted
    with, and `test_from` selects the rows from that time on.
    With None for the model, `score` and `grade` name columns made elsewhere. They are compared with a
    `reference` table, or with the rows before `test_from`, and so are all other columns but `exclude`.
    `score_order` lists the score's levels or the grades, lowest first.
    """
    table, given = as_frame(table), Roles(weight, count, group, time, population_rate)
    elsewhere = {"score": score, "grade": grade, "event": event, "reference": reference}
    elsewhere |= {"higher-is-safer": higher_is_safer or None, "score-cutoff": score_cutoff, "blank-label": blank_label}
    elsewhere |= {"exclude": as_tuple(exclude) or None}
    elsewhere["score-order"] = as_tuple(score_order) or None
    target = target and column_named(table, target, "target")
    if model is not None:
        if stray := [f"--{option}" for option, value in elsewhere.items() if value is not None]:
            raise OptionError(
                f"A model knows its own scores and development rows, so drop {listing(stray, quote=False)}."
            )
        return _of_model(
            checked_model(model), table, target, given, as_tuple(protected), as_tuple(ignore_label), test_from
        )
    if score is None and grade is None:
        raise OptionError("Give a model file, or name the columns to check with --score or --grade.")
    score, grade = score and column_named(table, score, "score"), grade and column_named(table, grade, "grade")
    names = [column_named(table, name, "protected") for name in as_tuple(protected)]
    outcome, notes = _binary_target(table, target, event, as_tuple(ignore_label), blank_label)
    input_paths = get_source_paths(table, reference)
    earlier, table = _divided(table, reference, test_from, time)
    rival = None
    levels = resolve_levels(table, score, grade, score_order)
    score = score or (grade if as_tuple(score_order) else None)
    if score is not None:
        columns = [part[column_named(part, score, "score")] for part in (table, earlier) if part is not None]
        parts = [encode_score(cells, levels.get(score)) for cells in columns]
        rival = Rival.of(score, np.concatenate(parts), higher_is_safer, score_cutoff, levels.get(score))
        notes.append(rival.describe())
        if unscored := sum(int(np.isnan(part).sum()) for part in parts):
            notes.append(f"Left out: {counted(unscored, 'row')} with no {score!r}.")
            table, earlier = table[~np.isnan(parts[0])], None if earlier is None else earlier[~np.isnan(parts[1])]
    else:
        notes.append("Grades alone get no AUC and no table of protected groups; add --score or --score-order.")
    taken = {
        target,
        score,
        grade,
        *(name_in(table.columns, name) for name in vars(given).values() if isinstance(name, str)),
    }
    taken |= {column_named(table, name, "exclude") for name in as_tuple(exclude)}
    others, base = [name for name in table if name not in taken and earlier is not None and name in earlier], None
    if earlier is not None:
        if absent := [name for name in (score, grade) if name and name not in earlier]:
            raise OptionError(f"The reference table lacks {listing(absent)}; it needs the same names.")
        has_outcomes = outcome is not None and outcome.name in earlier
        own = {
            role: name for role, name in vars(given).items() if isinstance(name, str) and name_in(earlier.columns, name)
        }
        base = Later.of(
            earlier,
            Roles(**own | {"time": None}, population_rate=population_rate if has_outcomes else None),
            outcome if has_outcomes else None,
        )
    cutoff = None if rival is None or rival.cutoff is None else float(rival.turned(np.array(rival.cutoff)))
    later = Later.of(table, given, outcome)
    grades = None if grade is None else levels.get(grade) or order_grades(base or later, grade, rival)
    if grades is not None and grade != score:
        notes.append(grades.describe())
    subject = of_columns(
        later.with_notes(notes), base, outcome, rival, grades.column if grades else None, others, cutoff
    )
    return Validation(subject, names, input_paths=input_paths)


def _of_model(
    model: Model,
    table: pd.DataFrame,
    target: str | None,
    given: Roles,
    protected: tuple[str, ...],
    ignored: tuple[Any, ...],
    test_from: Any,
) -> Validation:
    fitted_with: Mapping[str, Any] = model.record.provenance["task"]

    def found(name: str | None) -> str | None:
        return name and name_in(table.columns, name)

    assumed = {
        role: own
        for role in ("weight", "count", "group", "time")
        if getattr(given, role) is None and (own := found(fitted_with[role]))
    }
    inferred_group = found(fitted_with.get("inferred_group"))
    if given.group is None and inferred_group and table[inferred_group].notna().all():
        assumed["group"] = inferred_group
    notes = [f"Column {name!r} is the {role}, as in development." for role, name in assumed.items()]
    given = replace(given, **assumed)  # type: ignore[arg-type]
    notes += _describe_missing_weights(fitted_with, given)
    target = target or found(model.target.name)
    notes += [f"There is no column {model.target.name!r}, so only stability is checked; --target names another."] * (
        not target
    )
    names = [column_named(table, name, "protected") for name in protected] or list(
        filter(None, map(found, fitted_with["protected"]))
    )
    ignored_labels = (*model.target.left_out, *map(label_text, ignored))
    outcome = replace(model.target, name=target, left_out=ignored_labels) if target else None
    later = Later.of(table, given, outcome, model.role_formats, test_from)
    codes = list(filter(None, map(found, fitted_with["categorical"])))
    input_paths = (*get_source_paths(table), *model.input_paths)
    return Validation(of_model(model, later.with_notes(notes)), names, codes, input_paths)


def _describe_missing_weights(task_options: Mapping[str, Any], given: Roles) -> list[str]:
    """Return a note for each weighting option that is in the model's `task_options` and not in `given`."""
    options = {"weight": "--weight", "population_rate": "--population-rate"}
    return [
        f"The model was fitted with {option} {task_options[role]}. Without {option}, these rows are taken as the "
        "population itself; pass it if they were sampled in the same way."
        for role, option in options.items()
        if task_options[role] and getattr(given, role) is None
    ]


def _binary_target(
    table: pd.DataFrame, name: str | None, event: Any, ignored: tuple[Any, ...], blank_label: Any
) -> tuple[Target | None, list[str]]:
    if name is None:
        return None, ["There is no --target, so only stability is checked."]
    outcome, notes = read_target(table[name], None, event, (), ignored, blank_label)
    if outcome.kind != "binary":
        raise OptionError(f"Scores made elsewhere are validated against two classes, and {name!r} is {outcome.kind}.")
    return outcome, notes


def _divided(
    table: pd.DataFrame, reference: Any, test_from: Any, time: str | None
) -> tuple[pd.DataFrame | None, pd.DataFrame]:
    """The reference rows, if any, and the later ones."""
    if test_from is None:
        return None if reference is None else as_frame(reference), table
    if time is None or reference is not None:
        raise OptionError("--test-from needs --time, and takes the place of --reference.")
    time = column_named(table, time, "time")
    is_later = roles.is_later(type_table(table[[time]])[0][time], test_from)
    return table[~is_later], table[is_later]
