# %% [markdown]
# # Solutions 4: regression

# %%
import pandas as pd
from numpy.testing import assert_allclose
from scipy.special import expit

import workbench as wb

loans = wb.datasets.load("german")
task = wb.Task(loans, "status", event="bad", only="duration")

# %% [markdown]
# ## 1. A probability by hand

# %%
logit = wb.fit(task, "logit")
intercept, slope = logit.summary()["coefficient"]
by_hand = expit(intercept + 36 * slope)
assert_allclose(logit.predict(pd.DataFrame({"duration": [36]}))["probability"], by_hand)
print(f"{by_hand:.3f}")

# %% [markdown]
# `expit(z)` is 1 / (1 + exp(−z)), which turns log odds back into a probability.
#
# ## 2. Three links

# %%
models = {link: wb.fit(task, link) for link in ("logit", "probit", "cloglog")}
print(pd.DataFrame({link: model.summary()["coefficient"] for link, model in models.items()}).round(3))
ax = wb.plots.response_chart(models, loans)

# %% [markdown]
# The coefficients differ because each link has its own scale. The curves nearly coincide, and part only for the
# longest loans, which are few. Only the logit's coefficients are logs of odds ratios.
#
# ## 3. Stepwise selection

# %%
everything = wb.Task(loans, "status", event="bad")
kept = wb.fit(everything, "stepwise_logit").estimator.selected_
print("Dropped:", [name for name in everything.inputs if name not in kept])
print(wb.benchmark(everything, ["logit", "stepwise_logit"], repeats=1))

# %% [markdown]
# It gives a shorter model, but not a better one. Its p-values are also too small, since they take no account of the
# search.
