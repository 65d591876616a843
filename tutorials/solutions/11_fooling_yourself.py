# %% [markdown]
# # Solutions 11: how to fool yourself

# %%
import numpy as np
import pandas as pd

import workbench as wb

loans = wb.datasets.load("german")

# %% [markdown]
# ## 1. The same loan on both sides

# %%
twice = pd.concat([loans.assign(loan=range(len(loans)))] * 2, ignore_index=True)
for role in ("exclude", "group"):
    result = wb.benchmark(wb.Task(twice, "status", event="bad", **{role: "loan"}), ["random_forest"], repeats=1)
    print(f"{role}: AUC {result.summary('auc').loc['random_forest', 'auc']:.3f}")

# %% [markdown]
# Without `group`, most test rows have a twin among the training rows, and the forest is rewarded for remembering it.
# The same happens with several loans of one customer, or several cases of one defendant.
#
# ## 2. The best of many

# %%
random, flips = np.random.default_rng(0), np.arange(100) % 2
aucs = np.array([wb.metrics.auc(flips, random.random(100)) for _ in range(5000)])
for tries in (5, 50, 500):
    print(f"Best of {tries}: {aucs.reshape(-1, tries).max(axis=1).mean():.2f}")

# %% [markdown]
# Every one of these simulated models has a true AUC of 0.5. Even five tries flatter the winner, and more flatter it
# further, so report how many you made.
#
# ## 3. More splits

# %%
result = wb.benchmark(wb.datasets.task("german"), ["logit", "random_forest"], split="holdout", repeats=20)
groups = result.predictions.groupby(["repeat", "model"])[["truth", "probability"]]
aucs = groups.apply(lambda rows: wb.metrics.auc(rows["truth"] == "bad", rows["probability"])).unstack()
variance = (aucs["random_forest"] - aucs["logit"]).var()
for splits in (5, 20, 1000):
    naive, corrected = np.sqrt(variance / splits), np.sqrt(variance * (1 / splits + 300 / 700))
    print(f"{splits} splits: usual {naive:.4f}, corrected {corrected:.4f}")

# %% [markdown]
# The usual one heads for zero, so enough splits would make any gap "significant". The corrected one levels off. Only
# more loans can lower it further.
