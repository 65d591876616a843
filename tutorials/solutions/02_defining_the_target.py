# %% [markdown]
# # Solutions 2: defining the target

# %%
import workbench as wb
from workbench.preprocessing import targets

history = wb.datasets.simulate_accounts(5000)

# %% [markdown]
# ## 1. The definition moves the rate

# %%
for window in (6, 12):
    for days in (30, 60, 90):
        flags = targets.default_flags(history, "2022-06", window=window, days=days, closed="cancelled")
        print(f"{days} days within {window} months: {flags['default'].mean():.1%}")

# %% [markdown]
# On the same simulated accounts, the highest rate is several times the lowest. A default rate means nothing without
# its definition.
#
# ## 2. An open window

# %%
print(targets.default_flags(history, "2023-06", closed="cancelled")["status"].value_counts())

# %% [markdown]
# Only six of the twelve months have passed, so no account is called good. Nor are the early defaults counted: if they
# were the only known outcomes, the default rate would be 100%.
#
# ## 3. Security and patience

# %%
flows = wb.datasets.simulate_recoveries()
secured = flows.groupby("account")["secured"].first()
for horizon in (12, 36):
    lgd = targets.loss_given_default(flows, annual_rate=0.1, horizon=horizon)
    print(f"{horizon} months, by secured:", lgd.groupby(secured).mean().round(2).to_dict())

# %% [markdown]
# In this simulation secured accounts lose much less. A short horizon overstates the loss of both kinds, because money
# is still coming in.
