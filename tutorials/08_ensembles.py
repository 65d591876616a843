# %% [markdown]
# # Ensembles
#
# A tree is easy to read but jumpy: change a few rows and it asks other questions. Can many unreliable trees make one
# reliable forecast of who will leave a phone company? The customers are the simulated ones of `mlc_churn`.
#
# ## Bagging: average the noise away
#
# Draw as many rows as the table has, with replacement, and grow a deep tree on that *bootstrap sample*. Do it again
# and again, and average the forecasts.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import workbench as wb

customers = wb.datasets.load("mlc_churn")
X, y = customers.drop(columns=["churn", "state"]), customers["churn"] == "yes"
known, unseen = np.arange(1500), np.arange(1500, 5000)

random, forecasts = np.random.default_rng(0), []
for _ in range(20):
    rows = random.choice(known, len(known))
    tree = wb.models.TreeClassifier(pruning="none", min_samples_leaf=5).fit(X.iloc[rows], y.iloc[rows])
    forecasts.append(tree.predict_proba(X.iloc[unseen])[:, 1])

bagged = wb.models.BaggingClassifier(n_estimators=20).fit(X.iloc[known], y.iloc[known])
single = np.mean([wb.metrics.brier(y.iloc[unseen], one) for one in forecasts])
averaged = wb.metrics.brier(y.iloc[unseen], np.mean(forecasts, axis=0))
one_call = wb.metrics.brier(y.iloc[unseen], bagged.predict_proba(X.iloc[unseen])[:, 1])
print(f"Squared error of a typical tree: {single:.4f}; of their average: {averaged:.4f}; in one call: {one_call:.4f}")

assert_allclose(one_call, averaged, rtol=0.1)  # They draw different samples, so they agree only roughly.
assert_allclose(single - averaged, np.var(forecasts, axis=0).mean())

# %% [markdown]
# The last check shows why it works: what averaging saves is exactly the trees' disagreement. A *random forest*
# therefore makes them disagree more, by letting each split see only a few inputs, drawn at random. A *rotation forest*
# gives each tree its own rotated axes.
#
# ## Boosting: work on the mistakes
#
# AdaBoost grows tiny trees one after another. A tree whose weighted error is ε gets a vote of α = ½ ln((1 − ε) / ε).
# The rows that it got wrong then gain weight, so the next tree attends to them. In these ten simulated customers, no
# single cut can pick out the leavers.

# %%
few = pd.DataFrame({"minutes": [20, 50, 80, 110, 140, 170, 200, 230, 260, 290]})
left = np.array([1, 1, 0, 0, 0, 0, 0, 1, 1, 1])
weights, alphas = np.full(10, 0.1), []
for forecast in (few["minutes"] > 215, few["minutes"] < 65):
    wrong = (forecast != left).to_numpy()
    error = weights[wrong].sum()
    alphas.append(np.log((1 - error) / error) / 2)
    weights = weights * np.exp(np.where(wrong, alphas[-1], -alphas[-1]))
    weights /= weights.sum()
    print(f"error {error:.3f}, α {alphas[-1]:.3f}, new weights {weights.round(2)}")

boosted = wb.models.AdaBoostClassifier(n_estimators=2, calibrate=False).fit(few, left)
assert_allclose(boosted.rounds_["alpha"], alphas)

# %% [markdown]
# The first cut catches the heavy callers and misses the two light ones. Those two then hold half of all the weight,
# so the second cut goes after them. *Gradient boosting* follows the same plan, but fits each new tree to the errors
# that the sum so far has left.
#
# ## Seen from above
#
# Take two inputs, and the customers without voice mail.

# %%
pair = wb.Task(customers.query("voice_mail_plan == 'no'"), "churn", only=["total_day_minutes", "total_eve_minutes"])
models = {
    "One deep tree": wb.fit(pair, "cart", settings={"pruning": "none", "min_samples_leaf": 2}),
    "Random forest": wb.fit(pair, "random_forest"),
    "Gradient boosting": wb.fit(pair, "gradient_boosting"),
}
figure, axes = plt.subplots(1, 3, figsize=(11, 3.8), layout="constrained", sharey=True)
for ax, (name, model) in zip(axes, models.items(), strict=True):
    wb.plots.boundary_chart(model, pair.table, ax=ax).set_title(name)

# %% [markdown]
# The deep tree fences off little patches around a few customers each. The ensembles drop most of those and keep the
# real pattern, a slanting edge: people leave when day and evening minutes together make a large bill.
#
# ## Does it pay?
#
# Fit on 70% of the customers, and test on the rest.

# %%
task = wb.Task(customers, "churn", exclude="state")
result = wb.benchmark(task, ["logit", "cart", "adaboost", "random_forest", "gradient_boosting"], split="holdout")
print(result.summary(["auc", "log_loss"])[["auc", "auc_low", "auc_high", "log_loss"]].round(3))
ax = result.plot("importance", models="gradient_boosting")

# %% [markdown]
# Here the forest and gradient boosting are far ahead of the logit. AdaBoost's trees ask one question each, so their
# sum cannot express an interaction, and it lags. The price of an ensemble is that nobody can read it. Shuffling one
# input at a time, as in the chart, at least shows what it leans on. Inputs that repeat each other, such as minutes
# and their charge, share the credit.
#
# ## Exercises
#
# 1. What share of the rows does a bootstrap sample miss? Compare a simulation with (1 − 1/n)ⁿ. A forest tests each
#    tree on those rows for free; compare its `oob_score_` with its AUC on `unseen`.
# 2. Give AdaBoost trees of depth 3, with `estimator=wb.models.TreeClassifier(max_depth=3, pruning="none")`. Does it
#    catch up?
# 3. Benchmark the forest and gradient boosting against `scorecard` on the German loans. Do ensembles always win?
