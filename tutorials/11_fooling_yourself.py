# %% [markdown]
# # How to fool yourself
#
# Your new model has an AUC far above any that you have seen before. Should you celebrate? This lesson gets
# impressive numbers in four dishonest ways, none of which feels like cheating at the time.
#
# ## An input from the future
#
# Tables are exported long after the decision, and some columns were filled in since. Add a simulated one to the German
# loans: the number of reminder letters sent.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from sklearn.feature_selection import SelectKBest
from sklearn.pipeline import make_pipeline

import workbench as wb

random = np.random.default_rng(0)
loans = wb.datasets.load("german")
letters = random.poisson(np.where(loans["status"] == "bad", 4, 0.2))
leaky = wb.benchmark(wb.Task(loans.assign(letters=letters), "status", event="bad"), ["logit"], repeats=1)
print(leaky, leaky.leaks, sep="\n")
ax = leaky.plot("importance")

# %% [markdown]
# This is *leakage*. Cross-validation cannot catch it, since the test rows have the column too; on the day of the
# application it will be 0 for everyone. One bar that dwarfs the rest is the usual sign, and `leaks` names blatant
# cases. The only real defence is to ask of each column when it became known.
#
# ## Choosing inputs before splitting
#
# Now simulate pure noise: 200 coin flips, and 500 inputs that have nothing to do with them. Keep the 15 inputs that
# look best, and then cross-validate with care.

# %%
noise = pd.DataFrame(random.normal(size=(200, 500))).add_prefix("x")
flips = pd.Series(random.integers(0, 2, 200), name="y")
table = noise.join(flips)

chosen = noise.corrwith(flips).abs().nlargest(15).index.tolist()
assert set(chosen) == set(SelectKBest(k=15).fit(noise, flips).get_feature_names_out())

before = wb.benchmark(wb.Task(table, "y", only=chosen), {"chosen before": "logit"}, repeats=1)
pipeline = make_pipeline(SelectKBest(k=15), wb.models.Logit())
inside = wb.benchmark(wb.Task(table, "y"), {"chosen inside": pipeline}, repeats=1)
print(pd.concat([before.summary("auc"), inside.summary("auc")])[["auc", "auc_low", "auc_high"]].round(2))

# %% [markdown]
# The first line claims to predict coin flips. Its test rows had helped to choose the inputs. In the second, the choice
# is made afresh inside each fold, and the interval includes 0.5, as it should. Every step that looks at the outcome
# belongs inside the folds. The built-in models do their binning, selection and tuning there.
#
# ## Tuning on the test set
#
# Try a setting, look at the test result, try another. To see what that does, let each "model" be one of the noise
# columns. Pick the best on the first hundred rows, and then give it the second hundred.

# %%
test = noise[:100].apply(lambda score: wb.metrics.auc(flips[:100], score))
fresh = noise[100:].apply(lambda score: wb.metrics.auc(flips[100:], score))
winner = test.idxmax()
print(f"The winner's AUC is {test[winner]:.2f} where it was picked, and {fresh[winner]:.2f} on fresh rows.")

figure, ax = plt.subplots(figsize=(5, 4.4), layout="constrained")
ax.scatter(test, fresh, s=10, alpha=0.5)
ax.scatter(test[winner], fresh[winner], s=60, label="the winner")
ax.set(xlabel="AUC on the rows used to choose", ylabel="AUC on fresh rows")
legend = ax.legend()

# %% [markdown]
# The cloud has no slope: being far to the right says nothing about being high up. The winner is just the luckiest.
# Rows that guided a choice can no longer judge it. Choose on a *validation* sample, and open the test sample once.
#
# ## A difference that is only noise
#
# Compare a logit and a random forest on one split of the real loans. Then change nothing but the split.

# %%
task = wb.datasets.task("german")
result = wb.benchmark(task, ["logit", "random_forest"], split="holdout", repeats=12)
groups = result.predictions.groupby(["repeat", "model"])[["truth", "probability"]]
aucs = groups.apply(lambda rows: wb.metrics.auc(rows["truth"] == "bad", rows["probability"])).unstack()
gaps = aucs["random_forest"] - aucs["logit"]
print(gaps.round(3).tolist())

# %% [markdown]
# Either model could be announced as the winner, given the right split. Averaging helps, but less than it seems to. The
# usual standard error, √(variance / splits), takes the splits to be independent, when they all reuse the same 1,000
# loans. Nadeau and Bengio's correction adds the ratio of test to training rows, a term that no number of splits
# removes.

# %%
naive = np.sqrt(gaps.var() / len(gaps))
corrected = np.sqrt(gaps.var() * (1 / len(gaps) + 300 / 700))
print(f"Mean gap {gaps.mean():.4f}; standard error {naive:.4f}, or corrected {corrected:.4f}")

# %% [markdown]
# The variance of twelve gaps is itself a noisy estimate, and would change with the seed. The 300 test loans of a split
# give a steadier one: DeLong's variance of that split's gap. The workbench averages it over the splits and applies the
# same correction. If the gaps vary more than their rows explain, it adds that excess (with a cap on what
# could be chance, which is not reached here).


# %%
def compute_gap_variance(rows):
    forest, logit = (rows[rows["model"] == name] for name in ("random_forest", "logit"))
    test = wb.metrics.delong(forest["truth"] == "bad", forest["probability"], logit["probability"])
    return ((test.auc - test.other_auc) / test.z) ** 2


within = result.predictions.groupby("repeat")[["model", "truth", "probability"]].apply(compute_gap_variance).mean()
excess = max(gaps.var() - within, 0)
from_rows = np.sqrt((within + excess) * (1 / len(gaps) + 300 / 700))
print(f"Variance within splits {within:.6f}, between them {gaps.var():.6f}; standard error {from_rows:.4f}")

paired = result.compare()
assert_allclose(paired["std_error"], from_rows, rtol=0.02)
print(paired[["against", "difference", "low", "high", "p_value"]].round(3))

# %% [markdown]
# The interval includes 0. That does not show the models to be equal, only that these loans cannot tell them apart. In
# that case take the one that is easier to explain.
#
# ## Exercises
#
# 1. Stack two copies of the loans, with a column `loan` that numbers the originals. Benchmark `random_forest` with
#    `exclude="loan"`, and then with `group="loan"`. Explain the gap.
# 2. On average, how high is the best test AUC among 5, 50 and 500 useless models?
# 3. Take the variance of the gaps from 20 splits. What would the two standard errors be with 5, 20 and 1,000 splits?
