# %% [markdown]
# # Solutions 5: trees

# %%
import numpy as np
from numpy.testing import assert_allclose

import workbench as wb

loans = wb.datasets.load("german")

# %% [markdown]
# ## 1. The gain in entropy

# %%
mixed = -(1 / 3) * np.log2(1 / 3) - (2 / 3) * np.log2(2 / 3)
by_hand = 1 - (600 / 800) * mixed - (200 / 800) * 0
assert_allclose(wb.preprocessing.gain(["a", "a", "b"], [0, 1, 0], sample_weight=[200, 400, 200]), by_hand)
print(f"The mixed branch has {mixed:.4f} bits, and the gain is {by_hand:.4f}.")

# %% [markdown]
# The even parent has 1 bit and the pure branch none.
#
# ## 2. Five halves

# %%
for seed in range(5):
    half = wb.Task(loans.sample(500, random_state=seed), "status", event="bad")
    tree = wb.fit(half, "cart", settings={"max_depth": 2, "pruning": "none"})
    print(tree.estimator.importances().loc[lambda share: share > 0].index.tolist())

# %% [markdown]
# The current account is always there, but the questions after it keep changing. Do not read much into the lower
# branches of one tree.
#
# ## 3. A split of your own

# %%
task = wb.Task(loans, "status", event="bad")
builder = wb.TreeBuilder(task, "cart")
builder.split(0, "duration", at=[24]).finish()
print(wb.benchmark(task, [builder.learner(), "cart"], repeats=1))

# %% [markdown]
# There is no clear difference. The tree can still ask about the current account one step later, so a first question
# that suits the business can come cheap.
