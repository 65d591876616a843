# %% [markdown]
# # Solutions 6: neural networks

# %%
import matplotlib.pyplot as plt

import workbench as wb

customers = wb.datasets.load("mlc_churn")
inputs = ["total_day_minutes", "number_customer_service_calls"]

# %% [markdown]
# ## 1. Hidden units

# %%
pair = wb.Task(customers, "churn", only=inputs)
figure, axes = plt.subplots(1, 3, figsize=(11, 3.8), layout="constrained", sharey=True)
for ax, hidden in zip(axes, (1, 2, 8), strict=True):
    network = wb.fit(pair, "mlp", settings={"hidden": hidden, "early_stopping": False, "tame": False})
    wb.plots.boundary_chart(network, customers, ax=ax).set_title(f"hidden = {hidden}")

# %% [markdown]
# One unit sees the inputs only through one weighted sum, so its boundary, if it has one, is straight. It takes more
# to bend around both groups of simulated leavers.
#
# ## 2. The number of rules

# %%
more = ["international_plan", "voice_mail_plan", "total_eve_minutes", "total_intl_minutes", "total_intl_calls"]
task = wb.Task(customers.head(3500), "churn", only=inputs + more, test=customers.tail(1500))
black_box = wb.fit(task, "mlp")
for most in (2, 4, 10):
    figures = wb.extract_rules(task, black_box, max_rules=most).summary()
    print(f"At most {most} rules: fidelity {figures.loc['extracted rules', 'fidelity']:.3f}")
print(f"No rule at all: {figures.loc['always its usual forecast', 'fidelity']:.3f}")

# %% [markdown]
# Fidelity rises with the length of the list, but the first rule buys more than a typical later one, and every rule
# makes the list harder to read. Note how high it is with no rule at all.
#
# ## 3. Two stages on the German loans

# %%
both = wb.fit(wb.datasets.task("german"), "two_stage")
print(both.estimator.added_.round(4), *both.notes, sep="\n")

# %% [markdown]
# Little or nothing. On these loans the logit's errors hold no pattern that a network can find from 1,000 rows, and
# the second stage is kept only if held-out rows show a clear gain.
