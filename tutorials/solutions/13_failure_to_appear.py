# %% [markdown]
# # Solutions 13: failure to appear

# %%
import workbench as wb

costs = wb.Costs(false_negative=1, false_positive=2)


def simulated(costs, nonlinearity=0.5):
    return wb.Task(wb.datasets.simulate_fta(1500, nonlinearity=nonlinearity), "fta", costs=costs, protected="male")


# %% [markdown]
# ## 1. Choosing by log loss

# %%
for selection in ("cuts", "loss"):
    found = wb.fta(simulated(costs), repeats=1, selection=selection).summary().loc["kpclr"]
    print(f"{selection}: {found['fp'] + found['tp']:.0f} detained, total cost {found['total_cost']:.0f}")

# %% [markdown]
# The cost falls to about that of releasing everyone, because that is nearly what the model now does. With honest
# probabilities, few of these simulated cases pass 2/3.
#
# ## 2. When a kernel pays

# %%
for nonlinearity in (0, 1):
    result = wb.fta(simulated(costs, nonlinearity), repeats=2, selection="loss")
    print(f"nonlinearity {nonlinearity}:", result.summary()["mean_auc"].round(2).to_dict())

# %% [markdown]
# When the truth is all bends, the logit does about as well as guessing and the kernel finds some signal. When the
# truth is a straight line, the kernel's freedom buys nothing. With real cases nobody knows which holds, so test both.
#
# ## 3. A reminder in place of jail

# %%
reminder = wb.Costs(false_negative=3, false_positive=1)
result = wb.fta(simulated(reminder), repeats=1, selection="loss")
print(f"Cut-off {reminder.cutoff}; the rule to beat is {result.trivial_rule!r}")
print(result.summary()[["flagged", "total_cost"]].round(2))

# %% [markdown]
# The cut-off is 1/4, and most people are flagged. The rule to beat is to flag everyone, which the table calls "detain
# everyone". The models save little or nothing over it: if help is cheap and harmless, give it to all.
