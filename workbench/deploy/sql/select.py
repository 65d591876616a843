"""The whole query."""

from collections.abc import Sequence

from sqlglot import exp
from sqlglot.dialects import DIALECTS
from sqlglot.errors import SqlglotError

from workbench.core.errors import OptionError, listing, unknown
from workbench.deploy.sql import regressions, trees  # noqa: F401  (importing registers their formulas)
from workbench.deploy.sql.formulas import formulas, is_event, likeliest
from workbench.deploy.sql.inputs import SOURCE, Inputs, source_column
from workbench.deploy.sql.query import Query, above, case, chained, label, text, whole_number
from workbench.harness.model import Model
from workbench.models import Scorecard
from workbench.models.linear.scorecard import DECISION_COLUMNS


def to_sql(model: Model, dialect: str, table: str, carry: Sequence[str], grades: bool = False) -> str:
    dialect, known = dialect.lower().replace("postgresql", "postgres"), [name.lower() for name in DIALECTS]
    if dialect not in known:
        raise unknown("dialect", dialect, known)
    query, card, labels = Query(dialect), model.estimator, list(map(label, model.target.classes))
    carried = {name: query.let(source_column(name), "carried") for name in carry}
    inputs, extras = Inputs.of_table(query, model.inputs), {}
    if isinstance(card, Scorecard):
        points = regressions.points(card, inputs)
        refused = above(whole_number(model.lowest_approved), points.copy())
        outputs = {
            "probability": regressions.probability_of(card, points.copy(), query),
            "predicted": case([(refused, labels[1])], labels[0]),
        }
        extras = {"points": points} | regressions.reasons(card, model.lowest_approved, inputs)
        extras |= {"grade": regressions.grade(card, points, query)} if grades else {}
    else:
        values = [query.let(value, "result") for value in formulas(model.predicts, inputs)]
        if model.target.kind == "regression":
            outputs = {"predicted": values[0]}
        elif model.target.kind == "binary":
            outputs = {
                "probability": values[0],
                "predicted": case([(is_event(values[0].copy(), model.cutoff, inputs), labels[1])], labels[0]),
            }
        else:
            outputs = {f"probability_{name}": value for name, value in zip(model.target.classes, values, strict=True)}
            outputs["predicted"] = likeliest(values, labels, inputs)
    if model.required_columns:
        required = [column for column in model.inputs if column.name in model.required_columns]
        is_empty = chained(exp.And, [inputs.is_missing(column) for column in required])
        outputs["predicted"] = case([(is_empty, exp.Null())], outputs["predicted"])
        for name in extras.keys() & DECISION_COLUMNS:
            empty_value = exp.Null() if name == "grade" else text("")
            extras[name] = case([(is_empty.copy(), empty_value)], extras[name])
    assert model.ranges is not None
    outputs |= {"flags": inputs.flags(model.schema, model.ranges)} | extras
    if clash := [name for name in carried if name in outputs]:
        raise OptionError(f"--carry names {listing(clash)}, which the scores have too; rename it in a view.")
    try:
        return query.text(_table(table), carried | outputs)
    except SqlglotError as error:
        raise OptionError(f"The query cannot be written in the dialect {dialect!r}: {error}") from None


def _table(name: str) -> exp.Table:
    """Points divide a database, a schema and a table. Each part is quoted, and so must have the table's own case."""
    parts = name.split(".")
    if len(parts) > 3 or not all(parts):
        raise OptionError(f"--table takes a name such as applicants or credit.applicants, not {name!r}.")
    names = dict(
        zip(("this", "db", "catalog"), (exp.to_identifier(part, quoted=True) for part in parts[::-1]), strict=False)
    )
    return exp.Table(**names, alias=exp.TableAlias(this=exp.to_identifier(SOURCE)))
