# %% [markdown]
# # Weight of evidence, information value and Cramér's V
#
# An application form has twenty questions. Which of them say anything about repayment, and which answers are the
# risky ones? Start with one question, the state of the applicant's current account, and count.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import workbench as wb

task = wb.datasets.task("german")
loans = task.table
counts = pd.crosstab(loans["checking"], loans["status"])
print(counts)

# %% [markdown]
# ## Weight of evidence
#
# Overdrawn applicants make up 20% of the good loans and 45% of the bad ones. The log of that ratio,
# ln(0.20 / 0.45) ≈ −0.8, is the answer's *weight of evidence* (WOE): how far hearing it moves the log odds of a
# good loan. Zero is no news, and below zero is riskier than average.
#
# The *information value* (IV) of the whole question adds up the WOEs, each times the gap between the two shares.
# An answer thus counts for much only if it is both telling and common.

# %%
shares = counts / counts.sum()
woe = np.log(shares["good"] / shares["bad"])
iv = ((shares["good"] - shares["bad"]) * woe).sum()
print(shares.assign(woe=woe).round(3), f"IV: {iv:.3f}", sep="\n")

assert_allclose(wb.preprocessing.information_value(loans["checking"], loans["status"]), iv)

# %% [markdown]
# By custom an IV below 0.02 is useless, one above 0.1 is worth having, and one above 0.3 is strong.
#
# ## Cramér's V
#
# A second route asks what the counts would be if the answer had nothing to do with the outcome. χ² measures how
# far the real counts are from those. It grows with the number of rows, and Cramér's V rescales it to lie between 0
# and 1. With two outcomes that is √(χ² / n).

# %%
expected = np.outer(counts.sum(axis=1), counts.sum()) / len(loans)
chi_square = ((counts - expected) ** 2 / expected).to_numpy().sum()
v = np.sqrt(chi_square / len(loans))
print(f"χ²: {chi_square:.1f}, V: {v:.3f}")

assert_allclose(wb.preprocessing.cramers_v(loans["checking"], loans["status"]), v)

# %% [markdown]
# ## Every question at once
#
# A number has too many values to count one by one, so it is first cut into *bins*. `screen` finds the bins, ranks
# the variables, and says why it keeps or drops each.

# %%
screening = wb.screen(task)
print(screening.summary()[["iv", "cramers_v", "bins", "selected"]].head(12).round(3))

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4.4), layout="constrained")
screening.plot(ax=left)
ax = screening["duration"].plot(right)

# %% [markdown]
# The current account is far ahead, and the two measures put the variables in much the same order. On the right,
# the WOE falls step by step as loans get longer. A pattern that can be told in one sentence, and that a lender would
# expect, is more likely to hold next year.
#
# ## More bins are not more knowledge
#
# Splitting a bin never lowers the IV, as long as both parts hold both outcomes. So even a column of simulated
# noise looks useful if it is cut finely enough.

# %%
noise = np.random.default_rng(0).random(len(loans))
for bins in (2, 10, 50):
    print(bins, "bins:", round(wb.preprocessing.information_value(pd.qcut(noise, bins, False), loans["status"]), 3))

# %% [markdown]
# That is why `screen` also tests each variable against chance, and why analysts give up some IV for a few bins with
# round edges.

# %%
print(screening["duration"].set(edges=[12, 24, 36]).table()[["bin", "rows", "event_rate", "woe"]].round(2))
print(f"IV: {screening['duration'].iv:.3f}")

# %% [markdown]
# ## Exercises
#
# 1. Work out the IV of `housing` by hand. Then join `rent` and `free`. How little is lost, and why?
# 2. Copy every row ten times. Which of χ², V and IV change?
# 3. Screen `credit_data`. Is a missing `Income` good news, bad news or no news?
