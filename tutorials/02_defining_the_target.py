# %% [markdown]
# # Defining the target
#
# A lender asks for a model of "bad customers". Its database has no such column, only monthly records of who is
# behind. How late is bad, and how long must we wait to find out? The answers shape the model more than the choice
# of method does. All accounts in this lesson are simulated.
#
# ## Default
#
# Pick an *observation month*. Inputs come from that month or before, and the outcome from a *window* after it.
# Here are four accounts, observed in month 1, with a window of three months and default at 90 days in arrears.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import workbench as wb
from workbench.preprocessing import targets

days = pd.DataFrame(
    {"A": [0, 30, 0, 0], "B": [30, 60, 90, 0], "C": [0, 30, None, None], "D": [90, 120, 150, 180]},
    index=pd.Index([1, 2, 3, 4], name="month"),
)
print(days)

# %% [markdown]
# A slips and recovers: good. B touches 90 days, and catching up later does not undo that: default. C's records
# stop, so we do not know, and calling it good would flatter the default rate. D had defaulted before we looked,
# which leaves nothing to predict.

# %%
records = days.reset_index().melt("month", var_name="account", value_name="days_in_arrears").dropna()
flags = targets.default_flags(records, observed=1, window=3, days=90)
assert flags["status"].tolist() == ["good", "default", "unknown", "already in default"]
print(flags)

# %% [markdown]
# ## Why 90 days?
#
# *Roll rates* let the data answer. Group the accounts by their worst state in the past year, and see how bad each
# group gets in the next.

# %%
history = wb.datasets.simulate_accounts(5000)
rates = targets.roll_rates(history, "2022-06", states=[30, 60, 90])
print(rates.round(2))
ax = wb.plots.roll_rate_chart(rates)

# %% [markdown]
# Follow the darkest band down the chart. Few of the accounts that had been one payment behind reach 90 days in the
# next year. Of those that had reached 90 days, most are there again. A good line for default is the first state from
# which most do not come back.
#
# ## Churn
#
# Customers seldom announce that they are leaving. Churn is *active* if they cancel or stop altogether, and
# *passive* if their use drops, here by half. Customers whom the lender throws out did not choose to go, so they
# are left out.

# %%
churn = targets.churn_flags(history, "2022-06", window=3, cancelled="cancelled", forced="written_off")
print(churn["status"].value_counts())

usage = history[history["account"] == churn.index[churn["status"] == "passive"][0]].set_index("month")["usage"]
before, after = usage["2022-04":"2022-06"].mean(), usage["2022-07":"2022-09"].mean()
assert after <= before / 2
print(f"One passive churner used {before:.0f} a month before, and {after:.0f} after.")

# %% [markdown]
# A model of cancellations alone would miss all the passive churners, who may be the easier ones to win back.
#
# ## Customer lifetime value
#
# What is keeping a customer worth? Take each month's profit, multiply by the chance that the customer is still
# there, and discount it to today, here at 10% a year.

# %%
revenue, cost, survival = np.array([150, 100, 120]), np.array([5, 10, 5]), np.array([0.94, 0.92, 0.88])
terms = (revenue - cost) * survival / 1.1 ** (np.array([1, 2, 3]) / 12)
assert_allclose(targets.lifetime_value(revenue, cost, survival, annual_rate=0.1), terms.sum())
print(terms.round(2), terms.sum().round(2))

# %% [markdown]
# ## Loss given default
#
# A default seldom loses everything. Say 1,000 is owed. After a year the lender collects 550 and pays 110 in fees,
# and after two it collects 242. The loss given default (LGD) is the share of the debt that these flows,
# discounted, fail to cover.

# %%
flows = pd.DataFrame(
    {"account": "A", "exposure": 1000, "months_since_default": [12, 24], "recovery": [550, 242], "cost": [110, 0]}
)
by_hand = 1 - ((550 - 110) / 1.1 + 242 / 1.1**2) / 1000
assert_allclose(targets.loss_given_default(flows, annual_rate=0.1), by_hand)

lgd = targets.loss_given_default(wb.datasets.simulate_recoveries(), annual_rate=0.1)
print(f"By hand: {by_hand:.2f}. Mean of {len(lgd)} simulated defaults: {lgd.mean():.2f}")

# %%
figure, ax = plt.subplots(figsize=(6.4, 3.5), layout="constrained")
ax = lgd.plot.hist(ax=ax, bins=25, edgecolor="white", xlabel="Loss given default", ylabel="Simulated accounts")

# %% [markdown]
# There are two humps: accounts that repay most of the debt, and accounts that repay next to nothing. The mean
# falls between them and describes few accounts. Some losses pass 1, where chasing the debt cost more than it brought.
#
# ## Exercises
#
# 1. Observe the simulated accounts in June 2022, with `closed="cancelled"`. Find the default rate at 30, 60 and 90
#    days, over 6 and 12 months. How far does the definition alone move it?
# 2. The table ends in December 2023. What does `default_flags` say for June 2023, and why?
# 3. Compare the mean LGD of secured and unsecured accounts, with horizons of 12 and 36 months.
