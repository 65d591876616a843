"""Expression builders that copy their arguments, and convert Python values to literals."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlglot import exp

from workbench.deploy.sql.query import Query, Sql, case, chained, enclosed


def to_expression(value: Any) -> Sql:
    """Return a copy of an expression, or the literal of a string, an integer or None."""
    return exp.convert(value, copy=True)


def call_function(name: str, *arguments: Any) -> Sql:
    """Return a call that sqlglot does not translate."""
    return exp.Anonymous(this=name, expressions=list(map(to_expression, arguments)))


def cast_value(value: Any, type_name: str) -> Sql:
    return exp.Cast(this=to_expression(value), to=exp.DataType.build(type_name))


def concatenate_text(*parts: Any) -> Sql:
    return enclosed(chained(exp.DPipe, list(map(to_expression, parts))))


def replace_text(value: Sql, replacements: Mapping[str, str]) -> Sql:
    for old, new in replacements.items():
        value = call_function("REPLACE", value, old, new)
    return value


def is_listed(query: Query, value: Sql, words: Iterable[str]) -> Sql:
    """Return `value` IN `words`, on one line. sqlglot would give each word of a long list its own."""
    literals = ", ".join(to_expression(word).sql(query.dialect) for word in words)
    return exp.In(this=value.copy(), expressions=[exp.Var(this=literals)])


def build_case(branches: Iterable[tuple[Sql, Any]], default: Any = None) -> Sql:
    """Return CASE WHEN condition THEN result ... END."""
    return case([(condition.copy(), to_expression(result)) for condition, result in branches], to_expression(default))


def build_lookup(value: Sql, results: Mapping[str, Any], default: Any = None) -> Sql:
    """Return CASE value WHEN key THEN result ... END."""
    if not results:
        return to_expression(default)
    branches = [exp.If(this=to_expression(key), true=to_expression(result)) for key, result in results.items()]
    return exp.Case(this=value.copy(), ifs=branches, default=to_expression(default))
