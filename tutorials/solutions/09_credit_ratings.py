# %% [markdown]
# # Solutions 9: credit ratings

# %%
import numpy as np

import workbench as wb

GRADES = list("ABCDEFG")
loans = wb.datasets.load("lending_club")
loans["grade"] = loans["sub_grade"].str[0]
inputs = ["term", "verification_status", "delinq_2yrs", "all_util"]
inputs += ["annual_inc", "revol_util", "inq_last_6mths", "open_il_12m"]

# %% [markdown]
# ## 1. Few loans

# %%
few = loans.sample(300, random_state=0).replace({"grade": {"F": "E", "G": "E"}})
result = wb.benchmark(wb.Task(few, "grade", order=GRADES[:5], only=inputs), ["ordinal_logit", "multinomial_logit"])
print(result.summary("log_loss")[["log_loss", "p_value", "verdict"]].round(3))

# %% [markdown]
# The ordinal logit now leads, though 300 loans cannot make that sure. With few rows, an assumption that is roughly
# right tends to cost less than estimating four times as many coefficients.
#
# ## 2. The median grade

# %%
result = wb.benchmark(wb.Task(loans, "grade", order=GRADES, only=inputs), ["ordinal_logit"])
chances = result.predictions[[f"probability_{grade}" for grade in GRADES]].to_numpy()
truth = np.array([GRADES.index(grade) for grade in result.predictions["truth"]])
forecasts = {"likeliest": chances.argmax(axis=1), "median": (chances.cumsum(axis=1) >= 0.5).argmax(axis=1)}
for name, forecast in forecasts.items():
    print(f"{name}: accuracy {(forecast == truth).mean():.3f}, mean notches {np.abs(forecast - truth).mean():.3f}")

# %% [markdown]
# Accuracy falls a little, and so does the mean number of notches. The likeliest grade aims at exact hits, and the
# median at the smallest distance.
#
# ## 3. The interest rate

# %%
leaky = wb.benchmark(wb.Task(loans, "grade", order=GRADES, only=[*inputs, "int_rate"]), ["cart"])
print(f"Accuracy {leaky.summary('accuracy').loc['cart', 'accuracy']:.3f}")

# %% [markdown]
# It is nearly perfect because the rate is set from the grade. A new application has no rate yet.
