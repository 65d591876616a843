# %% [markdown]
# # Solutions 3: weight of evidence

# %%
import numpy as np
import pandas as pd

import workbench as wb

loans = wb.datasets.load("german")

# %% [markdown]
# ## 1. Joining two levels

# %%
shares = pd.crosstab(loans["housing"], loans["status"], normalize="columns")
woe = np.log(shares["good"] / shares["bad"])
print(woe.round(2).to_dict(), f"IV {((shares['good'] - shares['bad']) * woe).sum():.4f}")
print(f"Joined: IV {wb.preprocessing.information_value(loans['housing'] == 'own', loans['status']):.4f}")

# %% [markdown]
# Next to nothing is lost, because `rent` and `free` have nearly the same WOE. Levels that say the same thing can
# share a bin.
#
# ## 2. Ten copies

# %%
for table in (loans, pd.concat([loans] * 10)):
    x, y = table["checking"], table["status"]
    print(wb.preprocessing.chi_square(x, y))
    print(f"V {wb.preprocessing.cramers_v(x, y):.3f}, IV {wb.preprocessing.information_value(x, y):.3f}")

# %% [markdown]
# χ² grows tenfold, while V and IV stay put. They measure how strong a relation is; χ² measures how sure we are that
# there is one, and copied rows fool it.
#
# ## 3. A missing income

# %%
income = wb.screen(wb.datasets.task("credit_data"))["Income"]
print(income.table()[["bin", "rows", "event_rate", "woe"]].round(2))

# %% [markdown]
# Bad news: its WOE is far below zero, like that of the lowest incomes.
