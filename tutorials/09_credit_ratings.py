# %% [markdown]
# # Credit ratings: many classes, in order
#
# Lending Club gave each loan a grade from A, the safest, to G. Can an outsider reproduce the grade from the
# application? There are seven classes now, and their order matters: B for A is a slip, and G for A a blunder.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from scipy.special import expit, logit

import workbench as wb

GRADES = list("ABCDEFG")
loans = wb.datasets.load("lending_club")
loans["grade"] = loans["sub_grade"].str[0]
counts = pd.crosstab(loans["term"], loans["grade"])
print(counts)

# %% [markdown]
# ## One line, six thresholds
#
# An ordered target is a row of yes-or-no questions: is the grade A? B or better? C or better? Take the log odds of
# each, for loans of 36 and of 60 months.

# %%
so_far = counts.cumsum(axis=1).div(counts.sum(axis=1), axis=0).drop(columns="G")
log_odds = logit(so_far).T
print(log_odds.assign(gap=log_odds["term_36"] - log_odds["term_60"]).round(2))

# %% [markdown]
# Long loans have worse odds on every question. The *ordinal logit* assumes that the gap is the same for all of them,
# so it needs one coefficient per input and one threshold per question:
#
# P(grade k or better) = logistic(threshold k − score), where the score is a weighted sum of the inputs.
#
# The gaps above are alike but not equal, so that is an approximation. A grade's own probability is the difference
# between two neighbouring answers. Work it out for the first loan.

# %%
numbers = ["annual_inc", "revol_util", "inq_last_6mths", "open_il_12m"]
model = wb.fit(wb.Task(loans, "grade", order=GRADES, only=["term", *numbers]), "ordinal_logit")
slopes, loan = model.summary()["coefficient"], loans.iloc[0]

score = slopes[numbers] @ loan[numbers] + slopes["term[term_60]"] * (loan["term"] == "term_60")
by_hand = np.diff([0, *expit(model.estimator.thresholds_ - score), 1])
print(pd.Series(by_hand, GRADES).round(3).to_dict())

assert_allclose(model.predict(loans.head(1)).filter(like="probability").iloc[0], by_hand)

# %% [markdown]
# ## Ignoring the order
#
# The *multinomial logit* gives each grade its own coefficients, which takes six times as many. Any two-class method
# can also be stretched: *one versus all* fits a model per grade, and *one versus one* a model per pair of grades,
# 21 here. The interest rate is left out of the inputs, since it is set from the grade.

# %%
inputs = ["term", "verification_status", "delinq_2yrs", "all_util", *numbers]
task = wb.Task(loans, "grade", order=GRADES, only=inputs)
result = wb.benchmark(task, ["baseline", "ordinal_logit", "multinomial_logit", "one_vs_all", "one_vs_one"])
MEASURES = ["log_loss", "accuracy", "within_one_notch"]
print(result.summary(MEASURES)[MEASURES].round(3))

# %% [markdown]
# ## Counting notches
#
# An accuracy of about 40% sounds poor, but accuracy calls a near miss as wrong as a wild one. Rating analysts count
# *notches*, the steps between the forecast and the truth.

# %%
confusion = result.confusion("ordinal_logit").to_numpy()
notches = np.abs(np.subtract.outer(range(7), range(7)))
within_one = confusion[notches <= 1].sum() / confusion.sum()
assert_allclose(result.summary(MEASURES).loc["ordinal_logit", "within_one_notch"], within_one, rtol=1e-3)
print(f"Within one notch: {within_one:.1%}")

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
result.plot("confusion", left, models="ordinal_logit")
ax = result.plot("notches", right, models=["ordinal_logit", "multinomial_logit", "baseline"])

# %% [markdown]
# Most forecasts lie on or beside the diagonal, but they lean towards the common grades. F and G are hardly ever
# forecast, since a rare grade is seldom the likeliest one. On the right, look at the baseline before being impressed.
# Always saying B, the commonest grade, is within one notch for three loans in four. The two logits are hard to tell
# apart in this picture. With nearly 10,000 loans the multinomial's extra coefficients do earn it a slightly lower log
# loss.
#
# ## Exercises
#
# 1. Repeat the comparison of the two logits on 300 loans, with F and G merged into E. Which has the lower log loss now?
# 2. Forecast the *median* grade, the first at which the running total of the probabilities reaches a half, in place of
#    the likeliest. What happens to accuracy, and to the mean number of notches?
# 3. Add `int_rate` to the inputs of a `cart` model. Why is the result worthless?
