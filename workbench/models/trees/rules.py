"""If-then rules that predict."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.cells.frames import as_rows
from workbench.core.errors import OptionError
from workbench.core.escaping import escape_control_characters
from workbench.core.schema import Features, Schema
from workbench.core.state import require, require_shape
from workbench.models.losses import flat
from workbench.models.predict_function import Predicts, count_outputs
from workbench.models.trees.conditions import Condition
from workbench.models.trees.outcomes import validate_outcome_table
from workbench.preprocessing.estimator import has_names, is_named_row

Rule = tuple[Condition, ...]


@dataclass(frozen=True, eq=False)
class RuleSet(Predicts):
    """A row takes the first rule whose conditions it meets. Every row meets one."""

    schema: Schema
    rules: list[Rule]
    values: Array
    """Per rule: a number, the event's probability, or a probability per class."""
    facts: pd.DataFrame
    """Per rule: its cases, their share, and their outcomes."""
    labels: tuple[Any, ...] = ()
    cutoff: float = 0.5

    def __len__(self) -> int:
        return len(self.rules)

    @property
    def conditions_per_rule(self) -> float:
        return float(np.mean([len(rule) for rule in self.rules]))

    def __call__(self, features: Features) -> Array:
        return flat(self.values)[self.matches(features)]

    def matches(self, table: Any) -> Array:
        """Each row's rule, counted from 0."""
        if not isinstance(table, Features):
            table = self.schema.encode(
                as_rows(table)
                if has_names(table) or is_named_row(table)
                else pd.DataFrame(table, columns=self.schema.names)
            )
        return first_match(self.rules, table)

    def predict_proba(self, table: Any) -> Array:
        if not self.labels:
            raise OptionError("These rules predict a number, so they have no probabilities; use predict.")
        values = self.values[self.matches(table)]
        return np.hstack([1 - values, values]) if len(self.labels) == 2 else values

    def predict(self, table: Any) -> Array:
        return self.forecasts[self.matches(table)]

    @property
    def forecasts(self) -> Array:
        if not self.labels:
            return self.values[:, 0]
        codes = 1 * (self.values[:, 0] > self.cutoff) if len(self.labels) == 2 else self.values.argmax(axis=1)
        return np.array(self.labels)[codes]

    def texts(self, *, complete: bool = False) -> list[str]:
        parts = [[condition.text(complete=complete) for condition in rule] for rule in self.rules]
        parts = [[f"({part})" if " or " in part and len(own) > 1 else part for part in own] for own in parts]
        return [" and ".join(own) or ("otherwise" if len(self) > 1 else "always") for own in parts]

    def table(self, *, complete: bool = False) -> pd.DataFrame:
        """A row per rule. With `complete`, conditions also place the missing values and levels that training lacked."""
        table = self.facts.assign(predicted=self.forecasts).set_axis(pd.RangeIndex(1, len(self) + 1, name="rule"))
        table.insert(0, "conditions", self.texts(complete=complete))
        return table

    def text(self, *, complete: bool = False) -> str:
        lines = []
        for number, row in zip(range(1, len(self) + 1), self.table(complete=complete).to_dict("records"), strict=True):
            start = f"IF {row['conditions']} THEN" if self.rules[number - 1] else row["conditions"].upper()
            forecast = row["predicted"] if self.labels else f"{row['predicted']:.6g}"
            lines.append(f"{number}. {start} {forecast}  [{outcome_text(row, self.labels)}]")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return escape_control_characters(self.text())

    def get_used_columns(self) -> set[str]:
        return {condition.column.name for rule in self.rules for condition in rule}

    def validate_state(self, schema: Schema, class_count: int) -> None:
        require(self.schema == schema, "the rules' schema differs from the model's")
        require(self.rules, "a rule set must have rules")
        require(len(self.labels) == class_count, "the class counts disagree")
        require_shape("the rules' values", self.values, len(self), count_outputs(class_count))
        validate_outcome_table(self.facts, len(self), class_count)
        for rule in self.rules:
            for condition in rule:
                condition.validate_state(schema)


def first_match(rules: list[Rule], features: Features) -> Array:
    found, open_rows = np.empty(len(features), np.intp), np.ones(len(features), bool)
    for number, rule in enumerate(rules):
        rows = np.flatnonzero(open_rows)
        for condition in rule:
            rows = rows[condition.holds(features.column(condition.column.name)[rows])]
        found[rows], open_rows[rows] = number, False
    require(not open_rows.any(), "A row matches no rule, so the model is damaged; fit it again.")
    return found


def outcome_text(facts: dict[Any, Any], labels: tuple[Any, ...]) -> str:
    """A node's or a rule's cases and outcomes."""
    size = f"{facts['cases']:,.0f} cases"
    if len(labels) == 2:
        return f"{size}, {facts['event_rate']:.1%} {labels[1]}"
    if labels:
        return f"{size}, {facts['majority_rate']:.1%} {facts['majority']}"
    centre = "mean" if pd.isna(facts.get("median")) else "median"
    return (
        f"{size}, {centre} {facts[centre]:,.6g}"
        if abs(facts[centre]) >= 1e4
        else f"{size}, {centre} {facts[centre]:.4g}"
    )
