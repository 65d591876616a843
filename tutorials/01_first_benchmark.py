# %% [markdown]
# # A first benchmark
#
# A bank has 1,000 past loans, and 300 went bad. Accepting a bad loan costs five times as much as refusing a
# good one. Which model should decide on the next applicant?
#
# A `Task` states the question once: the table, the column to predict, the outcome to detect (the *event*), and
# the price of each error. A *false negative* is a missed event, and a *false positive* a false alarm.

# %%
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
from numpy.testing import assert_allclose

import workbench as wb

loans = wb.datasets.load("german")
task = wb.Task(loans, target="status", event="bad", costs=wb.Costs(false_negative=5, false_positive=1))
few = loans.head(6)
print(few[["duration", "amount", "age", "status"]])

# %% [markdown]
# ## A score, judged by hand
#
# A *score* is any number that should be higher for the riskier case. Try the loan's length in months. These six
# loans make eight pairs of one bad and one good loan. The share of pairs in which the bad loan scores higher is
# called the AUC. A tie counts half, so guessing gets 0.5 and a perfect score gets 1.

# %%
is_bad = few["status"] == "bad"
pairs = [(bad, good) for bad in few["duration"][is_bad] for good in few["duration"][~is_bad]]
by_hand = sum((bad > good) + (bad == good) / 2 for bad, good in pairs) / len(pairs)
print(pairs, by_hand)

assert_allclose(wb.metrics.auc(is_bad, few["duration"]), by_hand)
print(f"On all loans: {wb.metrics.auc(loans['status'] == 'bad', loans['duration']):.3f}")

# %% [markdown]
# ## Four models, on loans they have not seen
#
# A model can memorise the loans that it was fitted on, so it must be judged on others. `benchmark` deals the
# rows into five *folds*, fits on four, tests on the fifth, and goes round. On a table this small it does so three
# times. `baseline` gives everyone the same score and `best_variable` uses one column; a serious model must beat both.

# %%
result = wb.benchmark(task, ["baseline", "best_variable", "logit", "scorecard"])
print(result)

# %% [markdown]
# Read the interval before the estimate: with 1,000 loans, the second decimal of an AUC is already in doubt.
# Every model met the same folds, so each can be set against the leader fold by fold. That cancels the luck
# which they share, and gives a sharper test than looking for overlap between two intervals.

# %%
print(result.compare()[["against", "difference", "low", "high", "p_value"]].round(3))

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
result.plot("ranking", left)
ax = result.plot("cost", right)

# %% [markdown]
# On the left, the scorecard and the logit stand well clear of the two yardsticks, and close to each other.
#
# ## From a probability to a decision
#
# If a loan goes bad with probability p, accepting it costs 5p on average and refusing it costs 1 − p. Refusing is
# the cheaper once p passes 1/6. That *cut-off* is the dashed line on the right. The costs of the two best models
# are near their lowest there, and far higher at the habitual 0.5.

# %%
confusion = result.confusion("scorecard")
print(confusion.round())

cost = (5 * confusion.loc["bad", "good"] + confusion.loc["good", "bad"]) / len(loans)
assert_allclose(result.summary("cost").loc["scorecard", "cost"], cost)
print(f"Cost per applicant: {cost:.2f}. Refusing everyone costs 0.70, and accepting everyone 1.50.")

# %% [markdown]
# The model refuses about half of the good applicants. That is no fault: it is what costs of 5 to 1 ask for.
#
# ## The report
#
# One call writes all this as a page to pass on. Give it a folder of your own to keep the files.

# %%
with tempfile.TemporaryDirectory() as folder:
    result.report(folder)
    print(sorted(file.name for file in Path(folder).iterdir()))

# %% [markdown]
# Read `report.html` with these questions, in this order.
#
# | Part | Ask |
# | --- | --- |
# | The opening lines | Which model is recommended? It is the simplest within one standard error of the leader. |
# | The data | Is the event the one I meant? Were rows or columns left out? |
# | The ranking | Does the leader beat the yardsticks, and which gaps could be luck? |
# | In pictures | Are the probabilities true to the outcomes? Does the model rely on sensible inputs? |
# | Forecasts at the cut-off | How many people are refused, and how many of them wrongly? |
#
# ## Exercises
#
# 1. Add `protected=["age", "personal_status", "foreign_worker"]` to the task, which keeps those columns from every
#    model. How much AUC does the scorecard lose?
# 2. Rank by `metric="cost"`. Can the two best models be told apart?
# 3. Leave the costs out of the task. Where is the cut-off now, and what would its decisions cost this bank?
