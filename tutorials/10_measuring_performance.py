# %% [markdown]
# # Measuring performance
#
# A vendor says that its model is "95% accurate" at spotting bad loans. Is that good? A model can be asked three
# different things: to decide, to rank, and to give true probabilities. Each has its own measures. Here are ten
# simulated loans, riskiest first, where 1 is bad.

# %%
import matplotlib.pyplot as plt
import numpy as np
from numpy.testing import assert_allclose

import workbench as wb

p = np.array([0.9, 0.8, 0.7, 0.6, 0.45, 0.4, 0.3, 0.2, 0.1, 0.05])
y = np.array([1, 1, 0, 1, 0, 0, 1, 0, 0, 0])

# %% [markdown]
# ## Decisions
#
# Flag the loans above 0.5, and count. *Sensitivity* is the share of the bad loans that are flagged, *specificity* the
# share of the good ones that are not, and *precision* the share of the flags that are right.

# %%
flagged = p > 0.5
by_hand = {
    "accuracy": (flagged == y).mean(),
    "sensitivity": flagged[y == 1].mean(),
    "specificity": (~flagged)[y == 0].mean(),
    "precision": y[flagged].mean(),
}
for name, value in by_hand.items():
    assert_allclose(getattr(wb.metrics, name)(y, p, cutoff=0.5), value)
    print(f"{name}: {value:.3f}")

# %% [markdown]
# ## Ranking
#
# All four change with the cut-off. To judge the order alone, lower the cut-off one loan at a time, and track the
# shares of the bad and of the good loans flagged so far. One against the other is the *ROC curve*.
#
# - The area under it is the AUC, the same number as the share of pairs in [lesson 1](01_first_benchmark.py).
# - The *accuracy ratio*, or Gini coefficient, is 2 · AUC − 1, so that guessing gets 0.
# - *KS* is the widest gap between the two shares.
# - *Lift* is the bad rate among the riskiest loans, here the top fifth, over the bad rate of all.

# %%
bads, goods = np.cumsum([0, *y]) / y.sum(), np.cumsum([0, *(1 - y)]) / (1 - y).sum()
print(bads.round(2), goods.round(2), sep="\n")

area, gap, lift = np.trapezoid(bads, goods), (bads - goods).max(), y[:2].mean() / y.mean()
print(f"AUC {area:.3f}, accuracy ratio {2 * area - 1:.3f}, KS {gap:.3f}, lift {lift:.1f}")

assert_allclose(wb.metrics.auc(y, p), area)
assert_allclose(wb.metrics.accuracy_ratio(y, p), 2 * area - 1)
assert_allclose(wb.metrics.ks(y, p), gap)
assert_allclose(wb.metrics.lift(y, p, share=0.2), lift)

# %% [markdown]
# ## Probabilities
#
# Divide every probability by ten and the order, and so the AUC, stays as it was. A lender that priced by them would
# go broke. The *Brier score* is the mean squared error of the probabilities. *Log loss* is the mean of −ln of the
# probability given to what happened, which punishes confident mistakes hardest. Lower is better for both.

# %%
assert_allclose(wb.metrics.brier(y, p), np.mean((y - p) ** 2))
assert_allclose(wb.metrics.log_loss(y, p), -np.log(np.where(y == 1, p, 1 - p)).mean())
for name, given in {"as given": p, "a tenth": p / 10}.items():
    measures = wb.metrics.auc(y, given), wb.metrics.brier(y, given), wb.metrics.log_loss(y, given)
    print("{}: AUC {:.3f}, Brier {:.3f}, log loss {:.3f}".format(name, *measures))

# %% [markdown]
# ## The vendor's 95%
#
# About one in twenty of the Lending Club loans went bad.

# %%
result = wb.benchmark(wb.datasets.task("lending_club"), ["baseline", "scorecard"])
MEASURES = ["accuracy", "sensitivity", "auc", "ks", "lift", "brier"]
print(result.summary(MEASURES)[MEASURES].round(3))

# %% [markdown]
# The baseline knows nothing, calls every loan good, and is 95% accurate. So is the scorecard, since hardly any loan is
# more likely bad than good. Accuracy cannot see a difference that the measures of ranking show plainly.

# %%
figure, axes = plt.subplots(2, 2, figsize=(10, 7.5), layout="constrained")
for ax, kind in zip(axes.flat, ["roc", "cap", "ks", "calibration"], strict=True):
    result.plot(kind, ax, models="scorecard")

# %% [markdown]
# The ROC curve bows towards the top left, away from the diagonal of guessing. The accuracy profile tells it in a
# manager's terms: refuse the riskiest fifth of the applicants, and you avoid about half of the bad loans. The KS chart
# shows where the two classes part most; it pools the folds, so its figure differs a little from the table's average.
# A *calibrated* model has its points on the diagonal of the last chart: loans that are given 5% go bad one time in
# twenty. This one comes close, though it overstates the risk of the riskiest tenth.
#
# ## When the target is a number
#
# Then an error has a size. The root of the mean squared error (RMSE) weighs large misses more than the mean absolute
# deviation (MAD) does, and R² is the share of the squared error saved over always guessing the mean.

# %%
actual, forecast = np.array([10, 12, 14, 20]), np.array([11, 11, 15, 15])
errors = actual - forecast
by_hand = {"rmse": np.mean(errors**2) ** 0.5, "mad": np.abs(errors).mean(), "r2": 1 - np.mean(errors**2) / actual.var()}
for name, value in by_hand.items():
    assert_allclose(getattr(wb.metrics, name)(actual, forecast), value)
    print(f"{name}: {value:.2f}")

# %% [markdown]
# ## Exercises
#
# 1. For the ten loans, a missed bad loan costs 4 and a false alarm 1. Find the cost per loan at the cut-off 0.5, and at
#    the one that these costs imply.
# 2. Copy each of the six good loans ten times. Which of AUC, KS, precision and lift change?
# 3. Use `wb.metrics.delong` to put an interval on the AUC of `int_rate` as a score, on 500 Lending Club loans and on
#    all. How does its width depend on the number of loans?
