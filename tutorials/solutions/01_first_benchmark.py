# %% [markdown]
# # Solutions 1: a first benchmark

# %%
import workbench as wb

loans = wb.datasets.load("german")
costs = wb.Costs(false_negative=5, false_positive=1)
task = wb.Task(loans, "status", event="bad", costs=costs)

# %% [markdown]
# ## 1. Protected columns

# %%
protected = wb.Task(loans, "status", event="bad", costs=costs, protected=["age", "personal_status", "foreign_worker"])
for name, one in {"all columns": task, "protected": protected}.items():
    print(f"{name}: AUC {wb.benchmark(one, ['scorecard']).summary('auc').loc['scorecard', 'auc']:.3f}")

# %% [markdown]
# The loss is less than 0.01, which is small beside the width of the interval. Leaving a column out does not prove a
# model fair, since other columns may stand in for it.
#
# ## 2. Ranking by cost

# %%
result = wb.benchmark(task, ["baseline", "best_variable", "logit", "scorecard"], metric="cost")
print(result.compare()[["against", "difference", "low", "high", "p_value"]].round(3))

# %% [markdown]
# No. The scorecard is the cheaper, but the interval of the logit's difference from it includes 0.
#
# ## 3. No costs

# %%
result = wb.benchmark(wb.Task(loans, "status", event="bad"), ["scorecard"])
confusion = result.confusion()
cost = (5 * confusion.loc["bad", "good"] + confusion.loc["good", "bad"]) / len(loans)
print(f"Cut-off {result.model().cutoff}, cost per applicant {cost:.2f}")

# %% [markdown]
# Both errors now count alike, so the cut-off is 0.5. At the bank's true costs that is worse than refusing everyone,
# which costs 0.70. The model is the same; only the decision is wrong.
