"""Each family's prediction in SQL: a number, the event's probability, or a probability per class."""

from collections.abc import Sequence
from functools import singledispatch
from typing import Any

from sqlglot import exp

from workbench import models
from workbench.core.errors import OptionError
from workbench.deploy.sql.inputs import Inputs
from workbench.deploy.sql.query import Sql, above, at_most, case, chained, greatest, minus, total
from workbench.models.fitted import Average, Fitted
from workbench.models.meta.many_classes import LEAST_PROBABILITY
from workbench.models.outside import OutsideEstimator

# A value this close above a cut-off or a rival may be there by the database's order of adding, and counts as equal.
ROUNDING = 1e-13


@singledispatch
def formulas(part: Any, inputs: Inputs) -> list[Sql]:
    name = type(part.estimator if isinstance(part, OutsideEstimator) else part).__name__
    raise OptionError(
        f"SQL cannot hold this {name}. It holds scorecards, regressions, trees, rules, "
        "and ensembles of those. Use `workbench score`, or export the rules from wb.extract_rules."
    )


@formulas.register
def _fitted(part: Fitted, inputs: Inputs) -> list[Sql]:
    found = formulas(part.estimator, inputs)
    if part.columns < 2:
        return found
    if len(found) == 1:
        event = inputs.query.let(found[0])
        found = [minus(inputs.query.number(1), event), event.copy()]
    by_code = dict(zip(part.estimator.classes_.tolist(), found, strict=True))
    return [by_code.get(code, inputs.query.number(0)) for code in range(part.columns)]


@formulas.register
def _average(part: Average, inputs: Inputs) -> list[Sql]:
    columns = zip(*(formulas(member, inputs) for member in part.members), strict=True)
    return [inputs.query.times(1 / len(part.members), total(column)) for column in columns]


@formulas.register(models.BaselineClassifier)
@formulas.register(models.BaselineRegressor)
def _baseline(part: Any, inputs: Inputs) -> list[Sql]:
    values = part.constant_.ravel()
    return [inputs.query.number(value) for value in values[len(values) == 2 :]]


@formulas.register
def _one_versus_all(part: models.OneVersusAll, inputs: Inputs) -> list[Sql]:
    chances = [
        inputs.query.clipped(formulas(m, inputs)[0], LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
        for m in part.members_.values()
    ]
    return chances if len(chances) == 1 else inputs.query.shares(chances)


def is_event(probability: Sql, cutoff: float, inputs: Inputs) -> Sql:
    return above(probability, inputs.query.number(cutoff + ROUNDING))


def likeliest(chances: Sequence[Sql], results: Sequence[Sql], inputs: Inputs) -> Sql:
    """The result of the first class with the highest of these named probabilities."""
    top = inputs.query.let(inputs.query.plus(-ROUNDING, greatest([chance.copy() for chance in chances])))
    return case([(at_most(top.copy(), c.copy()), r) for c, r in zip(chances[:-1], results, strict=False)], results[-1])


def all_of(tests: Sequence[Sql]) -> Sql:
    return chained(exp.And, tests)
