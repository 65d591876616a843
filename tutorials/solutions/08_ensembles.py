# %% [markdown]
# # Solutions 8: ensembles

# %%
import numpy as np

import workbench as wb

customers = wb.datasets.load("mlc_churn")

# %% [markdown]
# ## 1. Out of the bag

# %%
drawn = np.random.default_rng(0).integers(0, 1500, 1500)
print(f"Missed: {1 - len(set(drawn)) / 1500:.3f}; in theory {(1 - 1 / 1500) ** 1500:.3f}")

X, y = customers.drop(columns=["churn", "state"]), customers["churn"] == "yes"
forest = wb.models.RandomForestClassifier().fit(X[:1500], y[:1500])
unseen = wb.metrics.auc(y[1500:], forest.predict_proba(X[1500:])[:, 1])
print(f"AUC out of bag {forest.oob_score_:.3f}, and on unseen customers {unseen:.3f}")

# %% [markdown]
# A sample misses about 37% of the rows, which is 1/e. Scoring each row by only the trees that missed it gives an
# estimate near that from new rows.
#
# ## 2. Deeper trees for AdaBoost

# %%
deeper = wb.models.AdaBoostClassifier(estimator=wb.models.TreeClassifier(max_depth=3, pruning="none"))
models = {"one question": "adaboost", "depth 3": deeper, "gradient boosting": "gradient_boosting"}
result = wb.benchmark(wb.datasets.task("mlc_churn"), models, split="holdout")
print(result.summary(["auc", "log_loss"])[["auc", "log_loss"]].round(3))

# %% [markdown]
# It gains, but does not catch up. A tree of depth 3 can combine three inputs, and these simulated customers leave for
# combinations of reasons.
#
# ## 3. The German loans

# %%
print(wb.benchmark(wb.datasets.task("german"), ["scorecard", "random_forest", "gradient_boosting"], repeats=1))

# %% [markdown]
# No. With few rows, and risks that mostly just add up, a scorecard does as well.
