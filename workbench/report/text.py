"""Numbers as a reader wants to see them."""

import math

from workbench.metrics import Estimate
from workbench.report.page import Value

NO_VALUE = "–"


def number(value: float) -> str:
    """
    >>> number(0.78912), number(12.345), number(-12345.6), number(0.00012)
    ('0.789', '12.35', '−12,346', '0.00012')
    """
    if math.isnan(value):
        return NO_VALUE
    size = abs(value)
    if size < 1e-9:
        return "0.000"
    layout = (
        ".2g" if size < 0.005 else ".3f" if size < 10 else ".2f" if size < 1000 else ",.0f" if size < 1e12 else ".3g"
    )
    return format(value, layout).replace("-", "−")


def fixed(value: float, digits: int = 3) -> str:
    return NO_VALUE if math.isnan(value) else f"{value:z,.{digits}f}".replace("-", "−")


def percent(value: float) -> str:
    return NO_VALUE if math.isnan(value) else f"{value:.2%}" if 0 < value < 0.01 else f"{value:.1%}"


def whole(value: float) -> str:
    return fixed(value, 0)


def p_value(value: float) -> str:
    return NO_VALUE if math.isnan(value) else "<0.001" if value < 0.001 else f"{value:.3f}"


def interval(estimate: Estimate) -> str:
    return "" if math.isnan(estimate.low) else f"{number(estimate.low)} to {number(estimate.high)}"


def with_interval(estimate: Estimate) -> Value:
    return Value(number(estimate.estimate), interval(estimate))


def p_is(value: float) -> str:
    """
    >>> p_is(0.04), p_is(1e-5)
    ('p = 0.040', 'p < 0.001')
    """
    return f"p = {p_value(value)}".replace("= <", "< ")


def subtitle(source: object, *sizes: str) -> str:
    return " · ".join([*[str(source)] * bool(source), *sizes])
