# %% [markdown]
# # Trees
#
# A branch manager wants a lending policy that fits on one page: a few questions, asked in turn. Which question
# comes first, and when should the questions stop?
#
# ## Impurity
#
# A group of loans is *pure* if all are good or all are bad. A tree looks for the question that leaves the purest
# groups, so it needs a measure of how mixed a group is. With a share p of bad loans, Gini's measure is 2p(1 − p), and
# the entropy is −p log₂ p − (1 − p) log₂(1 − p).

# %%
import matplotlib.pyplot as plt
import numpy as np
from numpy.testing import assert_allclose

import workbench as wb

ax = wb.plots.impurity_chart()

# %% [markdown]
# All three curves are 0 for a pure group and highest for an even mix. The plain error rate is straight on each side,
# so it gives no credit to a split whose branches keep the same majority, even one that isolates a very safe group.
# The bent curves do, which is why trees grow by them.
#
# ## One split by hand
#
# A split's *gain* is the impurity before it, less the average impurity after it. Each branch counts by its size.
# Try every cut of `duration` on twelve loans.

# %%
loans = wb.datasets.load("german")
few = loans.head(12)[["duration", "status"]].sort_values("duration")
is_bad = few["status"] == "bad"


def gini(outcomes):
    return 2 * outcomes.mean() * (1 - outcomes.mean())


def gain(goes_left):
    return gini(is_bad) - goes_left.mean() * gini(is_bad[goes_left]) - (~goes_left).mean() * gini(is_bad[~goes_left])


gains = {int(cut): gain(few["duration"] <= cut) for cut in np.unique(few["duration"])[:-1]}
print(few.to_string(index=False))
for cut, value in gains.items():
    print(f"duration ≤ {cut}: gain {value:.3f}")

best = wb.TreeBuilder(wb.Task(few, "status", event="bad"), "cart", min_samples_leaf=1).splits(0)
assert_allclose(best["gain"].iloc[0], max(gains.values()))

# %% [markdown]
# ## A whole tree
#
# A tree runs that search over every input, takes the best split, and starts again in each branch.

# %%
task = wb.Task(loans, "status", event="bad")
print(wb.TreeBuilder(task, "cart").splits(0)[["variable", "cases", "gain"]].round(3))

small = wb.fit(task, "cart", settings={"max_depth": 2, "pruning": "none"})
print(small.rules().text())
ax = wb.plots.tree_chart(small)

# %% [markdown]
# Read from the left. The current account comes first, and the next question depends on its answer. A regression
# would have to be told of such an *interaction*; a tree finds it unaided. Each path to a *leaf* is one rule.
#
# ## When to stop
#
# Left alone, a tree goes on until its leaves describe single borrowers. To see where that starts, grow it on 70% of
# the loans and measure each size on the rest.

# %%
stopped = wb.fit(task, "cart", settings={"stop_by": "auc", "min_samples_leaf": 2})
two_inputs = wb.Task(loans, "status", event="bad", only=["duration", "amount"])
boxes = wb.fit(two_inputs, "cart", settings={"max_depth": 3, "pruning": "none"})

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
wb.plots.size_chart(stopped, left)
ax = wb.plots.boundary_chart(boxes, loans, ax=right)

# %% [markdown]
# On the left, the AUC on the training loans keeps rising, while on the others it peaks early. The widening gap is
# *overfitting*. On the right is a tree of two inputs, seen from above. It can only cut parallel to the axes, so its
# forecasts come in boxes.
#
# ## Three recipes
#
# CART splits in two by Gini, grows too far and prunes back. C4.5 uses entropy, gives each level of a category its own
# branch, and prunes by a cautious estimate of the error. CHAID merges levels that are alike and stops when a χ² test
# finds no more differences.

# %%
print(wb.benchmark(task, ["cart", "c45", "chaid", "logit"], repeats=1))

# %% [markdown]
# The three recipes come out alike, and all trail the logit, though five folds of 1,000 loans are too few to be sure
# of that gap. Choose a tree for being easy to read, or [combine many](08_ensembles.py).
#
# ## Exercises
#
# 1. A node of 400 good and 400 bad loans splits into 200 good with 400 bad, and 200 good alone. Find the gain in
#    entropy, and check it with `wb.preprocessing.gain`.
# 2. Grow a tree of depth 2 on each of five random halves of the loans. How often do the questions change?
# 3. With `wb.TreeBuilder`, force the first split to be `duration` at 24 months and let CART finish. What does that
#    cost in AUC?
