# %% [markdown]
# # Case study: a scorecard, from raw file to SQL and monitoring
#
# A lender hands you a file of past loans. It wants a points table that staff can add up, that gives a reason for each
# refusal, and that runs in its database. And how will it know when the table has stopped working?
#
# ## The file
#
# We play the lender first. We take `credit_data`, keep a thousand loans back to stand for next year, and export the
# rest as offices do, with semicolons, decimal commas and `NULL` for "not known".

# %%
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import workbench as wb

scratch = tempfile.TemporaryDirectory()
folder = Path(scratch.name)
everything = wb.datasets.load("credit_data").sample(frac=1, random_state=0, ignore_index=True)
later = everything.tail(1000)
everything[:-1000].to_csv(folder / "loans.csv", sep=";", decimal=",", na_rep="NULL", index=False)

loans = wb.read_table(folder / "loans.csv")
print(*(folder / "loans.csv").read_text().splitlines()[:3], sep="\n")
print("Missing:", loans.isna().sum().loc[lambda count: count > 0].to_dict())

# %% [markdown]
# ## The task
#
# Settle three things before looking at any result. Age and marital status must not be used. A bad loan costs, say,
# three times what a good one earns. And 800 loans are set aside as a test. With dates we would set aside the latest,
# by `time=` and `test_from=`, but this table has none.

# %%
development, test = loans[:-800], loans[-800:]
costs = wb.Costs(false_negative=3, false_positive=1)
task = wb.Task(development, "Status", event="bad", protected=["Age", "Marital"], costs=costs, test=test)
screening = wb.screen(task, max_bins=5)
print(screening.summary()[["iv", "bins", "selected"]].dropna().round(3))

# %% [markdown]
# ## The bins
#
# Give the strongest number round edges that staff will recognise, and record why.

# %%
screening["Seniority"].set(edges=[0, 2, 5, 10], reason="Whole years that are easy to verify")
figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.4), layout="constrained")
screening["Seniority"].plot(left)
ax = screening["Income"].plot(right)

# %% [markdown]
# Risk falls with years in the job, and with income. An income that is not known is a warning of its own, which filling
# in an average would have erased. The outcomes of the test loans stay hidden. `show_test_outcomes=True` adds them as
# dots, but edit the bins to suit them and [the test is spent](11_fooling_yourself.py).
#
# ## The card
#
# A scorecard is a logit on the [weights of evidence](03_weight_of_evidence.py), rescaled to whole points. To keep the
# card short, admit only variables with an information value of 0.1 or more.

# %%
settings = {"scorecard.max_bins": 5, "scorecard.min_iv": 0.1}
model = wb.fit(task, "scorecard", settings=settings, bins=screening.choices)
card = model.summary()
print(card[["variable", "bin", "points"]].to_string(index=False))

# %% [markdown]
# Score one applicant by hand: look up each answer, and add the points to the constant. The scale is a convention. Here
# 600 points mean odds of 20 good loans to 1 bad, and every 20 more points double the odds.

# %%
applicant, points = test.head(1), card["points"].iloc[0]
for name, rows in card.iloc[1:].groupby("variable", sort=False):
    answer, bins = applicant[name].item(), rows.set_index("bin")["points"]
    if isinstance(answer, str):
        label = next(label for label in bins.index if answer in label.split(", "))
    else:
        label = bins.index[np.searchsorted(screening[name].bins.edges, answer)]
    points += bins[label]
    print(f"{name} is {answer}: {bins[label]:+d}")

probability = 1 / (1 + 20 * 2 ** ((points - 600) / 20))
scored = model.predict(applicant).iloc[0]
assert_allclose([scored["points"], scored["probability"]], [points, probability])
print(f"{points} points, a {probability:.0%} risk. Reasons: {scored['reason_1']} and {scored['reason_2']}.")

# %% [markdown]
# The reasons are the variables on which the applicant falls furthest below the average points. With a cut-off above
# the average total, they are measured against applicants at the cut-off, so that every refusal has one.
#
# ## The cut-off, and the test
#
# A higher pass mark approves fewer loans, and better ones. The costs put it where the risk is 1 in 4.

# %%
print(model.cutoffs()[["cutoff", "approval_rate", "bad_rate", "cost"]].round(3).to_string(index=False))
print(f"Approve from {model.lowest_approved} points.")

# %% [markdown]
# The cost is nearly flat around that mark, so the lender has some room to choose its volume. With every choice made,
# score the test loans, and see what the card gives up against a black box.

# %%
rivals = wb.benchmark(task, ["scorecard", "gradient_boosting"], settings=settings, bins=screening.choices, repeats=1)
print(rivals.summary("auc")[["auc", "test_auc", "test_auc_low", "test_auc_high"]].round(3))

# %% [markdown]
# The card does about as well on the test loans as in cross-validation. Gradient boosting is a little ahead, and that
# gap is the price of a model that fits on a page.
#
# ## Into the database
#
# Save the model, export it as one SQL query, and check that the database gives the same points as Python.

# %%
wb.save(model, folder / "card.wbm")
model = wb.load(folder / "card.wbm")
query = wb.export(model, folder / "card.sql", dialect="sqlite", table="applicants").read_text(encoding="utf-8")
scratch.cleanup()

with closing(sqlite3.connect(":memory:")) as database:
    later.to_sql("applicants", database, index=False)
    in_database = pd.read_sql(query, database)
assert in_database["points"].tolist() == model.predict(later)["points"].tolist()
print(in_database[["points", "predicted", "reason_1", "reason_2"]].head(3))

# %% [markdown]
# ## A year later
#
# `validate` sets new loans against the ones that the card was built on. Ours are a random draw from the same table, so
# there should be no alarm. Then simulate a quiet accident: a new form records incomes 60% higher, say before tax.

# %%
as_before = wb.validate(model, later)
changed = wb.validate(model, later.assign(Income=1.6 * later["Income"]))
print(pd.DataFrame({"as before": as_before.summary()["light"], "new form": changed.summary()["light"]}))
print(changed.stability().round(3))

# %% [markdown]
# The *stability index* compares the shares of the bins then and now, by the same formula as the information value. By
# custom 0.1 calls for a look and 0.25 for action. It needs no outcomes, so it can warn long before any loan goes bad.

# %%
income = changed.bins().loc["Income"]
then, now = income["development_share"], income["share"]
assert_allclose(changed.stability().loc["Income", "index"], ((now - then) * np.log(now / then)).sum(), rtol=0.01)

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.6), layout="constrained")
wb.plots.shift_chart(income, left).set_title("Income: then (grey) and now (blue)")
ax = wb.plots.grade_chart(changed.grades(), right).set_title("Grades: forecast (orange) and outcome (blue)")

# %% [markdown]
# Applicants have moved into the top income bin and collected points that they did not earn. On the right, most grades
# now go bad more often than forecast. The AUC raised no alarm, because the order of the applicants hardly changed.
# Watch the inputs and the calibration as well as the ranking.
#
# ## Exercises
#
# 1. Refit with `base_points=500` and `pdo=40`. What happens to the points, and what to the probabilities?
# 2. The lender wants to refuse only 20% of the applicants. Set `model.cutoff`, and find the pass mark and the cost per
#    applicant on the test loans.
# 3. Simulate another accident: `Records` arrives as "no" for everyone. Which checks notice?
