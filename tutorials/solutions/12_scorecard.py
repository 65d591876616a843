# %% [markdown]
# # Solutions 12: the scorecard case study

# %%
import pandas as pd

import workbench as wb

everything = wb.datasets.load("credit_data").sample(frac=1, random_state=0, ignore_index=True)
development, test, later = everything[:-1800], everything[-1800:-1000], everything[-1000:]
costs = wb.Costs(false_negative=3, false_positive=1)
task = wb.Task(development, "Status", event="bad", protected=["Age", "Marital"], costs=costs, test=test)
screening = wb.screen(task, max_bins=5)
screening["Seniority"].set(edges=[0, 2, 5, 10], reason="Whole years that are easy to verify")
settings = {"max_bins": 5, "min_iv": 0.1}
model = wb.fit(task, "scorecard", settings=settings, bins=screening.choices)

# %% [markdown]
# ## 1. Another scale

# %%
rescaled = wb.fit(task, "scorecard", settings=settings | {"base_points": 500, "pdo": 40}, bins=screening.choices)
scores = {"600 and 20": model, "500 and 40": rescaled}
print(pd.concat({name: one.predict(test.head(4))[["points", "probability"]] for name, one in scores.items()}, axis=1))

# %% [markdown]
# The points shift, and spread twice as wide. The probabilities change only by the rounding to whole points.
#
# ## 2. A cut-off by volume

# %%
for cutoff in (costs.cutoff, "20%"):
    model.cutoff = cutoff
    scored = model.predict(test)
    cost = wb.metrics.cost(test["Status"] == "bad", scored["probability"], cutoff=model.cutoff, costs=costs)
    print(f"From {model.lowest_approved} points: {(scored['predicted'] == 'bad').mean():.0%} refused, cost {cost:.3f}")

# %% [markdown]
# The pass mark falls, and the cost rises. The difference is what the extra volume costs the lender per applicant.
#
# ## 3. A broken feed

# %%
check = wb.validate(model, later.assign(Records="no"))
print(check.summary()["light"], check.stability().round(3), sep="\n")

# %% [markdown]
# The stability index of `Records` points straight at the cause of this simulated accident, on the first day. The
# calibration checks notice too, but only once outcomes are in. The stability of the score stays green, which is why
# each input is watched as well.
