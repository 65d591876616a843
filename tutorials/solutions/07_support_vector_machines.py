# %% [markdown]
# # Solutions 7: the linear programme and the SVM

# %%
import numpy as np
import pandas as pd

import workbench as wb

# %% [markdown]
# ## 1. Only the support vectors matter

# %%
few = pd.DataFrame({"debt": [1, 2, 3, 4, 6, 7], "income": [4, 7, 5, 2, 3, 6]})
machine = wb.models.SVMClassifier(kernel="linear", C=1000, tame=False).fit(few, [0, 0, 0, 1, 1, 1])
vectors = machine.support_vectors()
again = wb.models.SVMClassifier(kernel="linear", C=1000, tame=False).fit(vectors[few.columns], vectors["(outcome)"])
print(few.assign(all_six=machine.margin(few), vectors_only=again.margin(few)).round(2))

# %% [markdown]
# The scores of the six simulated loans stay the same. In general they can move a little, since the z-scores are
# worked out afresh from the rows that remain.
#
# ## 2. The cost C

# %%
random = np.random.default_rng(0)
firms = pd.DataFrame(random.normal(size=(200, 2)), columns=["growth", "stock"])
failed = 1 * (np.hypot(firms["growth"], firms["stock"]) + random.normal(0, 0.25, 200) > 1.4)
for cost in (0.1, 1, 100):
    machine = wb.models.SVMClassifier(sigma=2, C=cost, tame=False).fit(firms, failed)
    print(f"C = {cost}: {len(machine.support_vectors())} support vectors")

# %% [markdown]
# A low C makes shortfalls cheap, so the margin is wide and many of the simulated firms lie within it. A high C
# narrows the margin, and leaves the boundary to a few firms.
#
# ## 3. Does the bend pay?

# %%
print(wb.benchmark(wb.datasets.task("german"), ["lp", "svm", "logit"], repeats=1))

# %% [markdown]
# Not clearly. The three are close, so a straight boundary serves these loans about as well as a bent one.
