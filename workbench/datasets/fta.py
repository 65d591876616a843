"""Simulated pretrial cases, shaped like the 41 predictors of Berk and colleagues. No row is a real person."""

import numpy as np
import pandas as pd
from scipy.special import expit

from workbench.core.arrays import Array
from workbench.core.errors import OptionError

MAX_ROWS = 20_000_000

# Each charge type's share of a record. One charge can be of several types.
_CHARGES = {"serious": 0.25, "violent": 0.3, "sex": 0.02, "weapon": 0.12, "drug": 0.3, "property": 0.35}


def simulate_fta(rows: int = 1500, *, nonlinearity: float = 0.5, seed: int = 0) -> pd.DataFrame:
    """41 correlated, mostly long-tailed predictors, and `fta`, which is 1 for about 40% of cases.

    At `nonlinearity` 0 the true log odds are linear in the columns, so a logit is the right model.
    At 1 they are all bends and interactions. The signal is about equally weak throughout.

    >>> simulate_fta(100).shape
    (100, 42)
    """
    if not 1 <= rows <= MAX_ROWS:
        raise OptionError(f"--rows must lie between 1 and {MAX_ROWS:,}, not {rows}.")
    if not 0 <= nonlinearity <= 1:
        raise OptionError(f"--nonlinearity must lie between 0 and 1, not {nonlinearity}.")
    if seed < 0:
        raise OptionError(f"--seed must not be negative, not {seed}.")
    random = np.random.default_rng(seed)
    cases = _predictors(rows, random)
    log_odds = np.sqrt(1 - nonlinearity) * _straight(cases) + np.sqrt(nonlinearity) * _bent(cases) - 0.45
    table = pd.DataFrame(cases | {"fta": (random.random(rows) < expit(log_odds)).astype(np.int64)})
    table.attrs["source"] = "simulated pretrial cases"
    return table


def _predictors(rows: int, random: np.random.Generator) -> dict[str, Array]:
    # One unseen propensity drives every count, which makes them long-tailed and correlated.
    propensity = random.gamma(1.1, 1 / 1.1, rows)
    age = np.minimum(18 + random.gamma(1.7, 8.5, rows), 80).astype(np.int64)
    adult_years = age - 17
    cases = {
        "age": age,
        "male": random.binomial(1, 0.72 + 0.2 * propensity / (1 + propensity)),
        "high_crime_postcode": random.binomial(1, 0.15 + 0.4 * propensity / (1 + propensity)),
        "follow_up_days": random.integers(180, 731, rows),
    }
    totals = {
        "juvenile": random.poisson(2.0 * propensity * random.gamma(0.6, 1 / 0.6, rows)),
        "prior": random.poisson(3.2 * propensity * np.sqrt(adult_years)),
        "current": 1 + random.poisson(2.5 * random.gamma(1.5, 1 / 1.5, rows) * propensity**0.25),
    }
    for stage, total in totals.items():
        cases[f"{stage}_charges"] = total
        for charge, share in _CHARGES.items():
            cases[f"{stage}_{charge}"] = random.binomial(total, 2 * share * random.beta(2, 2, rows))
        cases[f"{stage}_firearm"] = random.binomial(cases[f"{stage}_weapon"], 0.65)
        cases[f"{stage}_felonies"] = cases[f"{stage}_serious"] + random.binomial(total - cases[f"{stage}_serious"], 0.2)

    arrests = random.binomial(totals["prior"], 0.35)
    convictions = random.binomial(arrests, 0.45)
    jail_terms = random.binomial(convictions, 0.5)
    probations = random.binomial(convictions, 0.6)
    first_charge = np.where(
        totals["juvenile"] > 0, random.integers(11, 18, rows), 18 + (adult_years - 1) * random.beta(1, 1 + arrests)
    )
    return cases | {
        "prior_arrests": arrests,
        "prior_convictions": convictions,
        "prior_ftas": random.binomial(arrests, random.beta(1.2, 2.8, rows)),
        "prior_abscondings": random.binomial(probations, 0.15),
        "prior_probations": probations,
        "probation_violations": random.poisson(0.6 * probations),
        "jail_terms": jail_terms,
        "jail_days": np.rint(jail_terms * random.lognormal(3.6, 1.0, rows)).astype(np.int64),
        "age_at_first_charge": first_charge.astype(np.int64),
        "years_since_last_charge": np.where(arrests > 0, adult_years * random.beta(1, 1 + arrests), 0).round(1),
    }


def _straight(case: dict[str, Array]) -> Array:
    return (
        0.15 * case["prior_ftas"]
        + 0.25 * case["prior_abscondings"]
        - 0.025 * (case["age"] - 32)
        + 0.0014 * (case["follow_up_days"] - 455)
        + 0.16 * (case["current_drug"] + case["current_property"] - case["current_violent"])
        + 0.3 * case["high_crime_postcode"]
        - 0.5
    )


def _bent(case: dict[str, Array]) -> Array:
    """Bends and interactions, chosen to have little straight-line trend."""
    return (
        0.65 * np.cos((np.minimum(case["age"], 52) - 18) / 5.0)
        + 0.55 * np.cos((case["follow_up_days"] - 455) / 88)
        + 0.6 * ((case["prior_ftas"] >= 1) & (case["prior_ftas"] <= 2))
        + 0.3 * (2 * case["high_crime_postcode"] - 1) * (2 * (case["current_drug"] > 0) - 1)
        - 0.2
    )
