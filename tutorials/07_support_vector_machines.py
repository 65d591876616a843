# %% [markdown]
# # From the linear programme to the SVM
#
# A credit committee wants a weighted sum with a pass mark, and insists that having dependants must not count
# against anyone. How do we find the weights? And if many sets of them sort the past loans equally well, which should
# we take?
#
# ## The linear programme
#
# Ask that each bad loan score at least +1 and each good one at most −1. The amount by which a loan misses its mark is
# its *shortfall*, and the best weights have the least in total. Without the gap between −1 and +1, weights of zero
# would be a perfect and useless answer. Here are eight simulated loans.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from scipy.optimize import linprog

import workbench as wb

few = pd.DataFrame({"debt": [1, 2, 3, 6, 4, 6, 7, 3], "income": [4, 7, 5, 5, 2, 3, 6, 6]})
bad = pd.Series([0, 0, 0, 0, 1, 1, 1, 1], name="bad")
side = 2 * bad.to_numpy() - 1

# The unknowns are an intercept, two weights and eight shortfalls. Each loan needs side · score + shortfall ≥ 1.
needs = np.hstack([side[:, None] * np.column_stack([np.ones(8), few]), np.eye(8)])
solved = linprog([0] * 3 + [1] * 8, A_ub=-needs, b_ub=-np.ones(8), bounds=[(None, None)] * 3 + [(0, None)] * 8)
print(few.assign(bad=bad, shortfall=solved.x[3:].round(2)), f"Total: {solved.fun:.2f}", sep="\n")

programme = wb.models.LPClassifier().fit(few, bad)
assert_allclose(np.maximum(0, 1 - side * programme.margin(few)).sum(), solved.fun)

# %% [markdown]
# The committee's wish is just one more inequality. On the German loans, `dependents` gets a positive weight, which
# counts against the applicant. The constraint holds it at zero, and the other weights adjust.

# %%
task = wb.datasets.task("german", only=["duration", "amount", "age", "installment_rate", "dependents"])
free = wb.fit(task, "lp")
bound = wb.fit(task, "lp", settings={"constraints": ["dependents <= 0"]})
print(pd.DataFrame({"free": free.summary()["weight"], "constrained": bound.summary()["weight"]}).round(4))

# %% [markdown]
# ## The widest margin
#
# Drop the two loans that sit among the other class. Now many lines have no shortfall at all, and the programme has
# no reason to prefer one. A *support vector machine* (SVM) takes the line with the widest empty strip around it,
# the *margin*, since that leaves the most room for new cases to differ from old ones.

# %%
clean, clean_bad = few.drop([3, 7]), bad.drop([3, 7])
machine = wb.models.SVMClassifier(kernel="linear", C=1000, tame=False).fit(clean, clean_bad)
vectors = machine.support_vectors()
print(vectors.round(2))

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
wb.plots.boundary_chart(programme, few, bad, left, margins=True).set_title("Linear programme, eight loans")
ax = wb.plots.boundary_chart(machine, clean, clean_bad, right, margins=True).set_title("SVM, six loans")

# %% [markdown]
# The dashed lines are the scores −1 and +1. A ring marks each loan that lies on its line or falls short of it.
# On the right there are three, the *support vectors*. They alone fix the line. Where the classes overlap, the SVM
# minimises C times the total shortfall plus half the sum of the squared weights. That is the linear programme, plus
# a preference for a wide margin.
#
# ## Kernels
#
# An SVM's score is a weighted sum of the new case's similarity to each support vector. Change the measure of
# similarity, the *kernel*, and the boundary can bend. The RBF kernel is exp(−distance² / σ²), on z-scores. Try it on
# simulated firms that fail if they stray too far, in any direction, from the usual growth and stock.

# %%
random = np.random.default_rng(0)
firms = pd.DataFrame(random.normal(size=(200, 2)), columns=["growth", "stock"])
failed = 1 * (np.hypot(firms["growth"], firms["stock"]) + random.normal(0, 0.25, 200) > 1.4).rename("failed")
machines = {sigma: wb.models.SVMClassifier(sigma=sigma, C=10, tame=False).fit(firms, failed) for sigma in (0.3, 2, 30)}

vectors = machines[2].support_vectors()
distances = [(((vectors[firms.columns] - firms.loc[row]) / firms.std()) ** 2).sum(axis=1) for row in range(3)]
by_hand = np.exp(-np.array(distances) / 2**2) @ vectors["(coefficient)"] + machines[2].intercept_
assert_allclose(machines[2].margin(firms.head(3)), by_hand, rtol=1e-4)
print(by_hand.round(2))

figure, axes = plt.subplots(1, 3, figsize=(11, 3.8), layout="constrained", sharey=True)
for ax, (sigma, machine) in zip(axes, machines.items(), strict=True):
    wb.plots.boundary_chart(machine, firms, failed, ax, margins=True).set_title(f"σ = {sigma}")

# %% [markdown]
# With a small σ each firm resembles only its nearest neighbours, and the boundary chases single points. With a large
# σ all firms look alike, and at this C none is forecast to fail. In between, the SVM finds the circle.
#
# ## Choosing σ and C
#
# Real data give no such picture, so try a grid of settings and judge them on rows that the fit did not use.

# %%
tuned = wb.fit(wb.datasets.task("german"), wb.models.SVMClassifier())
ax = wb.plots.grid_chart(tuned)

# %% [markdown]
# Many cells are about equally good, so the exact choice matters little. The framed one is the best of many tries,
# which makes its AUC too hopeful; [lesson 11](11_fooling_yourself.py) shows how such a choice misleads.
#
# ## Exercises
#
# 1. Fit the linear SVM to the six loans again, without the loans that are not support vectors. Do the scores change?
# 2. On the simulated firms, with σ = 2, count the support vectors for C = 0.1, 1 and 100. Explain the trend.
# 3. Benchmark `lp`, `svm` and `logit` on the German loans. Does the bent boundary pay?
