# %% [markdown]
# # Solutions 10: measuring performance

# %%
import numpy as np

import workbench as wb

p = np.array([0.9, 0.8, 0.7, 0.6, 0.45, 0.4, 0.3, 0.2, 0.1, 0.05])
y = np.array([1, 1, 0, 1, 0, 0, 1, 0, 0, 0])

# %% [markdown]
# ## 1. Costs

# %%
costs = wb.Costs(false_negative=4, false_positive=1)
for cutoff in (0.5, costs.cutoff):
    print(f"Cut-off {cutoff}: cost {wb.metrics.cost(y, p, cutoff=cutoff, costs=costs):.2f}")

# %% [markdown]
# Among the ten simulated loans, 0.5 gives one miss and one false alarm, for (4 + 1) / 10. The cut-off 1 / (1 + 4)
# gives three false alarms and no miss, which is cheaper though less accurate.
#
# ## 2. More good loans

# %%
for copies in (1, 10):
    weight = np.where(y == 0, copies, 1)
    found = {name: getattr(wb.metrics, name)(y, p, sample_weight=weight) for name in ("auc", "ks", "precision")}
    found["lift"] = wb.metrics.lift(y, p, share=0.2, sample_weight=weight)
    print(", ".join(f"{name} {value:.3f}" for name, value in found.items()))

# %% [markdown]
# AUC and KS look at each class by itself, so they do not change. Precision and lift depend on the mix, and cannot be
# compared between portfolios with different bad rates.
#
# ## 3. The width of an interval

# %%
loans = wb.datasets.load("lending_club")
for rows in (loans.sample(500, random_state=0), loans):
    found = wb.metrics.delong(rows["Class"] == "bad", rows["int_rate"])
    print(f"{len(rows)} loans: AUC {found.auc:.3f}, from {found.low:.3f} to {found.high:.3f}")

# %% [markdown]
# Twenty times the loans give an interval about a quarter as wide: it shrinks with the square root. What counts most
# is the number of bad loans, the rarer class.
