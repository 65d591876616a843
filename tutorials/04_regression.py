# %% [markdown]
# # Linear and logistic regression
#
# How much larger is a loan that runs a year longer, and how much riskier? The first answer is an amount and the
# second a probability. Regression gives both as a *coefficient*, and the skill lies in saying what it means.
#
# ## Least squares
#
# The line with the smallest squared errors passes through the two means. Its slope is the sum of the products of
# the deviations from those means, over the sum of the input's squared deviations.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import workbench as wb

loans = wb.datasets.load("german")
few = loans.head(5)[["duration", "amount"]]
gaps = few - few.mean()
slope = (gaps["duration"] * gaps["amount"]).sum() / (gaps["duration"] ** 2).sum()
print(few, f"Slope: {slope:.1f}", sep="\n")

assert_allclose(wb.models.Linear().fit(few[["duration"]], few["amount"]).coef_, slope)

# %%
COLUMNS = ["coefficient", "std_error", "low", "high"]
line = wb.fit(wb.Task(loans, "amount", only="duration"), "linear")
print(line.summary()[COLUMNS].round(1))

# %% [markdown]
# Over all loans, one more month goes with about 146 DM more. The standard error is how much that figure would move
# from one sample of 1,000 loans to the next, and `low` to `high` is its 95% interval.
#
# ## From a line to a probability
#
# A line through a yes-or-no outcome would sooner or later pass 100%. Logistic regression, the *logit*, draws its line
# through the log of the *odds*, p / (1 − p), which can take any value. With one yes-or-no input it can be fitted
# by counting.

# %%
loans["long"] = 1 * (loans["duration"] > 24)
counts = pd.crosstab(loans["long"], loans["status"])
odds = counts["bad"] / counts["good"]
print(counts.assign(odds=odds.round(3)), f"Odds ratio: {odds[1] / odds[0]:.2f}", sep="\n")

terms = wb.fit(wb.Task(loans, "status", event="bad", only="long"), "logit").summary()
assert_allclose(terms["coefficient"], np.log([odds[0], odds[1] / odds[0]]), rtol=1e-5)

# %% [markdown]
# The intercept is the log odds of the short loans, and the coefficient is the log of the *odds ratio*. Long loans
# have 2.3 times the odds of going bad. They do not have 2.3 times the probability: that rises from 26% to 44%.
#
# For a number, each further unit multiplies the odds by exp(β), so they double every ln 2 / β units.

# %%
logit = wb.fit(wb.Task(loans, "status", event="bad", only="duration"), "logit")
term = logit.summary().loc["duration"]
assert_allclose(term["doubling_amount"], np.log(2) / term["coefficient"])
print(term[["coefficient", "odds_ratio", "doubling_amount"]].round(3))

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
wb.plots.response_chart(line, loans, ax=left)
ax = wb.plots.response_chart(logit, loans, ax=right)

# %% [markdown]
# Each dot is the mean of a group of loans, and a larger dot holds more. On the right the odds double about every 18
# months. The curve is steepest near 50%, so a month adds more probability there than it does for short loans.
#
# ## Other things being equal
#
# With several inputs, a coefficient compares cases that agree on all the others. Watch what happens to `amount`.

# %%
thousands = loans.assign(amount=loans["amount"] / 1000)
for inputs in (["amount"], ["amount", "duration"]):
    model = wb.fit(wb.Task(thousands, "status", event="bad", only=inputs), "logit")
    print(model.summary().loc[inputs, COLUMNS].round(3))

# %% [markdown]
# Alone, a larger amount is clearly riskier. Among loans of the same length, the interval includes 0: the amount had
# been speaking for the duration. Both coefficients are right, as answers to different questions. Neither says what
# would happen if the bank *changed* a loan, since nobody assigned these loans at random.

# %%
inputs = ["checking", "savings", "duration", "amount", "installment_rate", "age"]
ax = wb.plots.coefficient_chart(wb.fit(wb.Task(loans, "status", event="bad", only=inputs), "logit"))

# %% [markdown]
# Numbers are shown per standard deviation, so that months and marks can be compared. A category's levels are set
# against the one that is not shown, which for `checking` is "200 DM or more". Orange raises the risk, blue lowers it,
# and grey could be either.
#
# ## Exercises
#
# 1. From the two coefficients of `logit`, work out the probability for a loan of 36 months. Check it with `predict`.
# 2. Fit `probit` and `cloglog` on `duration`. Compare their coefficients with the logit's, and then their curves.
# 3. Fit `stepwise_logit` on all inputs. Which does it drop, and does it predict better than the full logit?
