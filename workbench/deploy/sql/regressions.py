"""Regressions and scorecards in SQL."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import special
from sqlglot import exp

from workbench import models
from workbench.core.arrays import Array
from workbench.core.schema import Schema
from workbench.deploy.sql.formulas import formulas
from workbench.deploy.sql.inputs import Inputs
from workbench.deploy.sql.query import (
    Query,
    Sql,
    above,
    among,
    at_most,
    case,
    greatest,
    is_null,
    minus,
    product,
    ratio,
    text,
    total,
    whole_number,
)
from workbench.models.calibration import Calibration
from workbench.models.linear.scorecard import REASONS
from workbench.preprocessing.design import FIRST_SPECIAL_SLOT, Design


def linear(design: Design, schema: Schema, slopes: Array, inputs: Inputs) -> Sql:
    """The sum of these slopes times the design's z-scores."""
    query, per_unit, terms, start = inputs.query, slopes / design.scale, [], len(design.numbers)
    for term in np.flatnonzero(slopes[:start]):
        filled = exp.Coalesce(
            this=inputs.get_amount(schema.columns[design.numbers[term]]),
            expressions=[query.number(design.stand_in[term])],
        )
        terms.append(query.times(per_unit[term], query.plus(-design.mean[term], filled)))
    for entry in design.indicators:
        own, column = per_unit[start : (start := start + len(entry.shares))], schema.columns[entry.column]
        per_slot = (np.append(own, [0, own @ entry.shares]) - own @ entry.shares)[entry.term_of_slot]
        if own.any() and column.is_category:
            terms.append(inputs.by_level(column, per_slot, query.number))
        elif own.any():
            branches = [(is_null(inputs[column]), query.number(per_slot[1]))]
            for slot, code in enumerate(column.special_codes, FIRST_SPECIAL_SLOT):
                branches.append((inputs.match_codes(column, [code]), query.number(per_slot[slot])))
            terms.append(case(branches, query.number(per_slot[0])))
    return total(terms or [query.number(0)])


def _predictors(model: Any, inputs: Inputs) -> list[Sql]:
    rows = np.atleast_2d(model.standardized_)
    return [
        inputs.query.let(inputs.query.plus(row[0], linear(model.design_, model.schema_, row[1:], inputs)), "sum")
        for row in rows
    ]


def chances(query: Query, logits: list[Sql]) -> list[Sql]:
    return [query.logistic(logits[0])] if len(logits) == 1 else query.softmax(logits)


def calibrated(query: Query, calibration: Calibration, margins: list[Sql]) -> list[Sql]:
    pairs = zip(calibration.intercepts, margins, strict=True)
    return chances(
        query, [query.plus(intercept, query.times(calibration.slope, margin)) for intercept, margin in pairs]
    )


@formulas.register(models.Linear)
@formulas.register(models.RidgeRegressor)
@formulas.register(models.LassoRegressor)
def _least_squares(part: Any, inputs: Inputs) -> list[Sql]:
    return _predictors(part, inputs)


@formulas.register(models.RidgeClassifier)
@formulas.register(models.LassoClassifier)
def _penalised(part: Any, inputs: Inputs) -> list[Sql]:
    return chances(inputs.query, _predictors(part, inputs))


@formulas.register
def _logit(part: models.Logit, inputs: Inputs) -> list[Sql]:
    query, (predictor,) = inputs.query, _predictors(part, inputs)
    if part.link == "cloglog":
        return [minus(query.number(1), query.exp(query.times(-1, query.exp(predictor))))]
    return [_normal(query, predictor) if part.link == "probit" else query.logistic(predictor)]


def _normal(query: Query, z: Sql) -> Sql:
    """Φ, which SQL lacks: its tail is exp(−z²/2) times a smooth function, here a polynomial good to 1e-13."""
    smooth = np.polynomial.Chebyshev.interpolate(lambda u: special.erfcx(4 * (1 - u) / (1 + u) / math.sqrt(2)) / 2, 17)
    size = query.let(query.clipped(exp.Abs(this=z.copy()), 0, 20))
    u = query.let(ratio(minus(query.number(4), size.copy()), query.plus(4, size.copy())))
    first, *later = np.polynomial.chebyshev.cheb2poly(smooth.coef)
    powers = [query.times(c, exp.Pow(this=u.copy(), expression=whole_number(k))) for k, c in enumerate(later, 1)]
    tail = query.let(
        product([query.exp(query.times(-0.5, product([size.copy(), size]))), query.plus(first, total(powers))])
    )
    return case([(above(z, query.number(0)), minus(query.number(1), tail.copy()))], tail)


@formulas.register
def _multinomial(part: models.MultinomialLogit, inputs: Inputs) -> list[Sql]:
    found = inputs.query.softmax([*_predictors(part, inputs), inputs.query.number(0)])
    return found[len(found) == 2 :]


@formulas.register
def _ordinal(part: models.OrdinalLogit, inputs: Inputs) -> list[Sql]:
    query, (predictor,) = inputs.query, _predictors(part, inputs)
    up_to = [query.let(query.logistic(minus(query.number(gap), predictor.copy()))) for gap in part.gaps_.ravel()]
    steps = [minus(high.copy(), low.copy()) for low, high in pairwise([query.number(0), *up_to, query.number(1)])]
    return [steps[rank] for rank in part.ranks_][len(steps) == 2 :]


@formulas.register
def _linear_programme(part: models.LPClassifier, inputs: Inputs) -> list[Sql]:
    return calibrated(inputs.query, part.calibration_, _predictors(part, inputs))


@formulas.register(models.MarsClassifier)
@formulas.register(models.MarsRegressor)
def _mars(part: Any, inputs: Inputs) -> list[Sql]:
    query, design, basis = inputs.query, part.design_, {}
    for name, term in zip(part.basis_.names, part.hinges_, strict=True):
        factors = []
        for column, knot, side in term:
            offset = query.plus(-knot, linear(design, part.schema_, 1.0 * (np.arange(len(design)) == column), inputs))
            factors.append(
                query.times(
                    design.scale[column], greatest([query.times(side, offset), query.number(0)]) if side else offset
                )
            )
        basis[name] = query.let(product(factors), "hinge")
    return formulas(part.regression_, Inputs(query, basis))


@formulas.register(models.BestVariableClassifier)
@formulas.register(models.BestVariableRegressor)
def _best_variable(part: Any, inputs: Inputs) -> list[Sql]:
    columns = part.values_.reshape(len(part.values_), -1).T
    return [inputs.by_bin(part.bins_, values, inputs.query.number) for values in columns[len(columns) == 2 :]]


@formulas.register
def _burgess(part: models.Burgess, inputs: Inputs) -> list[Sql]:
    factors = total(
        inputs.by_bin(bins, 1 * present, whole_number) for bins, present in zip(part.bins_, part.present_, strict=True)
    )
    return formulas(
        part.logit_, Inputs(inputs.query, {part.logit_.schema_.names[0]: inputs.query.let(factors, "factors")})
    )


def points(card: models.Scorecard, inputs: Inputs) -> Sql:
    parts = [inputs.by_bin(bins, own, whole_number) for bins, own in zip(card.bins_, card.points_, strict=True)]
    return inputs.query.let(total([whole_number(card.constant_points_), *parts]), "points")


def grade(card: models.Scorecard, total_points: Sql, query: Query) -> Sql:
    *better, worst = map(text, card.grade_names)
    reached = [at_most(query.number(floor), total_points.copy()) for floor in card.grade_floors_]
    return case(zip(reached, better, strict=True), worst)


def probability_of(card: models.Scorecard, total_points: Sql, query: Query) -> Sql:
    return query.logistic(query.times(-1 / card.scale_.factor, query.plus(-card.scale_.offset, total_points)))


@formulas.register
def _scorecard(part: models.Scorecard, inputs: Inputs) -> list[Sql]:
    return [probability_of(part, points(part, inputs), inputs.query)]


def reasons(card: models.Scorecard, lowest_approved: int, inputs: Inputs) -> dict[str, Sql]:
    query, found = inputs.query, {}
    urgency = [
        query.let(inputs.by_bin(bins, own, whole_number), "urgency")
        for bins, own in zip(card.bins_, card.get_reason_priorities(lowest_approved), strict=True)
    ]
    worst = query.let(greatest([one.copy() for one in urgency]), "worst")
    for number in range(1, REASONS + 1):
        if number > 1:
            worst = query.let(
                greatest([case([(above(worst.copy(), one.copy()), one.copy())], whole_number(0)) for one in urgency]),
                "worst",
            )
        place = exp.Mod(this=worst, expression=whole_number(len(urgency) + 1))
        names = [(among(place.copy(), [whole_number(k)]), text(bins.name)) for k, bins in enumerate(card.bins_, 1)]
        found[f"reason_{number}"] = case(names, text(""))
    return found
