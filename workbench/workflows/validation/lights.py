"""The traffic lights, and their thresholds."""

import math

GREEN, AMBER, RED, UNTESTED = "green", "amber", "red", "untested"
ALARMS = (AMBER, RED)
# The customary indexes. On few rows they are passed by chance, so an alarm also needs significance.
AMBER_INDEX, RED_INDEX = 0.1, 0.25
# A report has a dozen tests, and a sound model should seldom fail any.
AMBER_P, RED_P = 0.01, 0.001
# The three calibration checks test one hypothesis, so they share the level of a red light.
RED_CALIBRATION_P = RED_P / 3
# On very many rows any gap is significant, so it must also be this share of the events forecast.
LEAST_GAP = 0.1
AMBER_CONCENTRATION, RED_CONCENTRATION = 1.2, 1.5

BY_INDEX = f"Amber above {AMBER_INDEX} and red above {RED_INDEX}, if p < {AMBER_P}"
BY_P = f"Amber at p < {AMBER_P}, red at p < {RED_P}"
BY_GAP = f"Amber at p < {AMBER_P}, red at p < {RED_CALIBRATION_P:.5f}, if the gap is over {LEAST_GAP:.0%}"
BY_BIAS = f"{BY_P}, if it is over {LEAST_GAP:.0%} of the mean absolute forecast or of the outcome's standard deviation"
BY_CONCENTRATION = (
    f"Amber at {AMBER_CONCENTRATION} and red at {RED_CONCENTRATION} times its old value, if p < {AMBER_P}"
)


def by_size(value: float, p_value: float, amber: float = AMBER_INDEX, red: float = RED_INDEX) -> str:
    return GREEN if p_value >= AMBER_P or value <= amber else RED if value > red else AMBER


def by_p(p_value: float, gap: float = math.inf, red_p: float = RED_P) -> str:
    if math.isnan(p_value):
        return UNTESTED
    return GREEN if p_value >= AMBER_P or gap <= LEAST_GAP else RED if p_value < red_p else AMBER


def get_calibration_light(p_value: float, gap: float) -> str:
    """Return the light of a calibration test, whose relative gap from the forecast is `gap`."""
    return by_p(p_value, gap, RED_CALIBRATION_P)


def worst(lights: list[str]) -> str:
    return next((light for light in (RED, AMBER, GREEN) if light in lights), UNTESTED)
