# %% [markdown]
# # Neural networks, rule extraction and two-stage models
#
# A phone company wants to know who will leave. It suspects that heavy callers go because of the bill, and light
# callers because of poor service. Can a model find such a pattern, and can anyone then explain the model? The
# customers are the simulated ones of `mlc_churn`.
#
# ## A network by hand
#
# A *hidden unit* takes a weighted sum of the inputs and squashes it with tanh. The output is a logistic regression on
# those units. Training moves all the weights together, a little at a time, in the direction that lowers the error.
# A network this small has little room to overfit, so we let it train to the end. `tame=False` asks for plain
# z-scores, with no squeezing of long tails.

# %%
import matplotlib.pyplot as plt
import numpy as np
from numpy.testing import assert_allclose
from scipy.special import expit

import workbench as wb

customers = wb.datasets.load("mlc_churn")
inputs = ["total_day_minutes", "number_customer_service_calls"]
pair = wb.Task(customers, "churn", only=inputs)
network = wb.fit(pair, "mlp", settings={"hidden": 4, "early_stopping": False, "tame": False})
hidden, output = network.estimator.weights()
print(hidden.round(2), output.round(2), sep="\n")

# %% [markdown]
# Those 17 weights are the whole model. Take three customers through it. The inputs go in as z-scores: less their
# mean, over their standard deviation.

# %%
z = ((customers[inputs] - customers[inputs].mean()) / customers[inputs].std()).head(3)
units = np.tanh(z @ hidden.loc[inputs] + hidden.loc["(bias)"])
by_hand = expit(units @ output.drop("(bias)") + output.loc["(bias)"]).squeeze()
print(units.assign(probability=by_hand).round(3))

assert_allclose(network.predict(customers.head(3))["probability"], by_hand, rtol=1e-3)

# %%
figure, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained", sharey=True)
for ax, model in zip(axes, [wb.fit(pair, "logit"), network], strict=True):
    wb.plots.boundary_chart(model, customers, ax=ax).set_title(model.name)

# %% [markdown]
# The black line is where the chance of leaving passes a half. The logit has one straight line to spend, and it fits
# neither group. The network marks out both: the heaviest callers, and light callers who rang customer service four
# times or more. Where there are no customers, as along the top, trust neither model.
#
# ## Rules from a black box
#
# Nobody could read that from the weights. *Pedagogical* extraction treats the network as a teacher: it has it label
# many customers, and learns a few rules from the labels. Now use more inputs.

# %%
more = ["international_plan", "voice_mail_plan", "total_eve_minutes", "total_intl_minutes", "total_intl_calls"]
task = wb.Task(customers.head(3500), "churn", only=inputs + more, test=customers.tail(1500))
black_box = wb.fit(task, "mlp")
found = wb.extract_rules(task, black_box, max_rules=6)
print(found.rules.text())
print(found.summary().round(3))

# %% [markdown]
# *Accuracy* is agreement with what happened, and *fidelity* is agreement with the network. Both are measured on the
# 1,500 customers that were set aside.

# %%
unseen = customers.tail(1500)
agrees = found.model().predict(unseen)["predicted"] == black_box.predict(unseen)["predicted"]
assert_allclose(found.summary().loc["extracted rules", "fidelity"], agrees.mean())

# %% [markdown]
# Judge the rules against the other rows of the table. Most customers stay, so always saying "stays" already has a
# high fidelity. And if a tree fitted to the true outcomes is as accurate, and all you want is rules, you did not need
# the network.
#
# ## Two stages
#
# Another compromise keeps a logit, which can be read, and lets a network predict only what the logit gets wrong. The
# two parts are added as log odds.

# %%
both = wb.fit(task, "two_stage")
stages = both.estimator.stages(unseen.head(4))
assert_allclose(expit(stages["first"] + stages["second"]), both.predict(unseen.head(4))["probability"])
print(stages.round(2))

for model in (wb.fit(task, "logit"), both, black_box):
    print(f"{model.name}: AUC {wb.metrics.auc(unseen['churn'] == 'yes', model.predict(unseen)['probability']):.3f}")

# %% [markdown]
# The second stage wins back most of the gap between the logit and the network. But wherever it is large, the logit's
# coefficients no longer explain the forecast.
#
# ## Exercises
#
# 1. Draw the boundary on the two inputs with 1, 2 and 8 hidden units. What can one unit never do?
# 2. Extract at most 2, 4 and 10 rules. What does each step buy in fidelity?
# 3. Fit `two_stage` to the German loans. How much does the second stage add there?
