"""A SELECT that is built in steps, and the arithmetic that it needs."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sqlglot import exp

from workbench.core.errors import OptionError

Sql = Any
TESTED = ("sqlite", "duckdb", "postgres")
MAX_COLUMNS = 1600  # PostgreSQL's
# PostgreSQL raises an error where other databases overflow or underflow.
MAX_EXPONENT = 300.0


class Query:
    """`let` names a value, so that it is computed once. Each step adds some to those of the step before."""

    def __init__(self, dialect: str) -> None:
        self.dialect = dialect
        self._steps: list[list[Sql]] = [[]]
        self._step_of: dict[str, int] = {}

    def let(self, value: Sql, hint: str = "v") -> Sql:
        step = 1 + max((self._step_of[c.name] for c in value.find_all(exp.Column) if not c.table), default=-1)
        name = f"{hint}_{len(self._step_of)}"
        if len(self._step_of) >= MAX_COLUMNS:
            raise OptionError(
                f"The query would need over {MAX_COLUMNS:,} columns, which databases refuse; use `workbench score`."
            )
        self._steps += [[]] * (step == len(self._steps))
        self._steps[step].append(exp.Alias(this=value, alias=exp.to_identifier(name)))
        self._step_of[name] = step
        return exp.column(name)

    def text(self, table: Sql, outputs: dict[str, Sql]) -> str:
        final = exp.Select(
            expressions=[exp.Alias(this=v, alias=exp.to_identifier(name, quoted=True)) for name, v in outputs.items()]
        )
        for number, columns in enumerate(self._steps):
            step = exp.Select(expressions=[exp.Star()] * bool(number) + columns).from_(table, copy=False)
            # Otherwise a database may copy each value's formula to every place that uses it.
            materialized = self.dialect in TESTED or None
            final = final.with_(f"workbench_{number}", step, materialized=materialized, copy=False)
            table = exp.to_table(f"workbench_{number}")
        return final.from_(table, copy=False).sql(self.dialect, pretty=True, copy=False, max_text_width=120) + "\n"

    def number(self, value: float) -> Sql:
        """A double. With no exponent, DuckDB would read a decimal, as PostgreSQL does without a cast."""
        text = repr(float(value))
        literal = exp.Literal(this=text if "e" in text or self.dialect != "duckdb" else f"{text}e0", is_string=False)
        if self.dialect in ("sqlite", "duckdb"):
            return literal
        return exp.Cast(this=literal, to=exp.DataType.build("double"))

    def times(self, factor: float, value: Sql) -> Sql:
        return value if factor == 1 else exp.Mul(this=self.number(factor), expression=enclosed(value))

    def plus(self, offset: float, value: Sql) -> Sql:
        return value if offset == 0 else exp.Add(this=enclosed(value), expression=self.number(offset))

    def clipped(self, value: Sql, low: float, high: float) -> Sql:
        return least([greatest([value, self.number(low)]), self.number(high)])

    def exp(self, value: Sql) -> Sql:
        return exp.Exp(this=self.clipped(value, -MAX_EXPONENT, MAX_EXPONENT))

    def logistic(self, value: Sql) -> Sql:
        return ratio(self.number(1), self.plus(1, self.exp(self.times(-1, value))))

    def shares(self, values: Sequence[Sql]) -> list[Sql]:
        named = [self.let(value) for value in values]
        whole = self.let(total(named))
        return [ratio(value, whole) for value in named]

    def softmax(self, values: Sequence[Sql]) -> list[Sql]:
        named = [self.let(value) for value in values]
        top = self.let(greatest(named))
        return self.shares([self.exp(minus(value, top)) for value in named])


def enclosed(value: Sql) -> Sql:
    """sqlglot adds no parentheses to a tree that is built by hand."""
    return exp.Paren(this=value) if isinstance(value, exp.Binary) else value


def _nested(join: Callable[[Sequence[Sql]], Sql], values: Sequence[Sql], most: int = 50) -> Sql:
    """In groups, since databases limit an expression's depth and a function's arguments."""
    if len(values) <= most:
        return values[0] if len(values) == 1 else join(values)
    return _nested(join, [enclosed(_nested(join, values[at : at + most])) for at in range(0, len(values), most)])


def chained(kind: Any, values: Sequence[Sql]) -> Sql:
    def join(some: Sequence[Sql]) -> Sql:
        found = some[0]
        for value in some[1:]:
            found = kind(this=found, expression=value)
        return found

    return _nested(join, values)


def total(values: Iterable[Sql]) -> Sql:
    return chained(exp.Add, list(values) or [whole_number(0)])


def product(values: Sequence[Sql]) -> Sql:
    return chained(exp.Mul, [enclosed(value) for value in values])


def greatest(values: Sequence[Sql]) -> Sql:
    return _nested(lambda some: exp.Greatest(this=some[0], expressions=list(some[1:]), ignore_nulls=False), values)


def least(values: Sequence[Sql]) -> Sql:
    return _nested(lambda some: exp.Least(this=some[0], expressions=list(some[1:]), ignore_nulls=False), values)


def minus(first: Sql, second: Sql) -> Sql:
    return exp.Sub(this=enclosed(first), expression=enclosed(second))


def ratio(first: Sql, second: Sql) -> Sql:
    return exp.Div(this=enclosed(first), expression=enclosed(second), typed=True)


def above(first: Sql, second: Sql) -> Sql:
    return exp.GT(this=first, expression=second)


def at_most(first: Sql, second: Sql) -> Sql:
    return exp.LTE(this=first, expression=second)


def is_null(value: Sql) -> Sql:
    return exp.Is(this=value, expression=exp.Null())


def among(value: Sql, options: Sequence[Sql]) -> Sql:
    return (
        exp.EQ(this=value, expression=options[0])
        if len(options) == 1
        else exp.In(this=value, expressions=list(options))
    )


def case(pairs: Iterable[tuple[Sql, Sql]], otherwise: Sql) -> Sql:
    ifs = [exp.If(this=test, true=value) for test, value in pairs]
    return exp.Case(ifs=ifs, default=otherwise) if ifs else otherwise


def whole_number(value: float) -> Sql:
    return exp.Literal(this=str(int(value)), is_string=False)


def text(value: str) -> Sql:
    return exp.Literal.string(value)


def label(value: Any) -> Sql:
    return exp.convert(value) if isinstance(value, bool | int | float) else text(str(value))
