# %% [markdown]
# # Case study: forecasting failure to appear
#
# After an arrest, a judge decides whether the person waits for trial at home or in jail. One concern is a *failure to
# appear* (FTA) in court. Can it be forecast well enough to help, and who pays for the mistakes?
#
# The method is that of Berk, Bleich, Kapelner and colleagues, in *Using Regression Kernels to Forecast a Failure to
# Appear in Court*. Their data are not public. Every case here is simulated, so nothing below is a finding about real
# courts or people.
#
# ## A kernel regression by hand
#
# Risk need not rise or fall steadily with age or with a record, and nobody knows the true shape. A *kernel* avoids
# choosing one: it describes each case by how much it resembles every other. The ANOVA kernel takes exp(−γ · gap²) for
# each z-scored input, adds those up, and raises the sum to a power d.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import workbench as wb

few = pd.DataFrame({"age": [19, 22, 30, 34, 47, 55], "prior_ftas": [0, 1, 3, 0, 2, 0]})
fta = np.array([1, 1, 0, 0, 1, 0])
z = ((few - few.mean()) / few.std()).to_numpy()
kernel = np.exp(-0.5 * (z[:, None] - z) ** 2).sum(axis=2) ** 2
print(kernel.round(1))

# %% [markdown]
# That is six new columns for six cases, enough to fit anything. So centre the matrix, keep only its leading *principal
# components*, the directions in which the cases differ most, and regress on those.

# %%
centred = kernel - kernel.mean(axis=0) - kernel.mean(axis=1, keepdims=True) + kernel.mean()
variances, directions = np.linalg.eigh(centred)
leading = directions[:, -2:]
by_hand = fta.mean() + leading @ leading.T @ fta
print(f"Two components hold {variances[-2:].sum() / variances.sum():.0%} of the variance.", by_hand.round(2))

assert_allclose(wb.models.KPCR(gamma=0.5, degree=2, components=2).fit(few, fta).predict(few), by_hand, atol=1e-5)

# %% [markdown]
# That is KPCR, kernel principal components regression. KPCLR makes the last step a logit, so that it gives
# probabilities. The share of the variance that is kept is called ρ.
#
# ## What γ does
#
# γ sets how near two cases must be to count as alike. Simulate one input with a wavy effect, and add noise.

# %%
random = np.random.default_rng(0)
wavy = pd.DataFrame({"x": np.sort(random.uniform(0, 10, 150))})
truth = np.sin(1.4 * wavy["x"])
noisy = truth + random.normal(0, 0.5, len(wavy))

figure, axes = plt.subplots(1, 3, figsize=(11, 3.5), layout="constrained", sharey=True)
for ax, gamma in zip(axes, (0.5, 3, 500), strict=True):
    curve = wb.models.KPCR(gamma=gamma, degree=1, variance=0.99).fit(wavy, noisy)
    ax.plot(wavy["x"], noisy, ".", color="silver")
    ax.plot(wavy["x"], truth, "--", color="black", linewidth=1)
    wb.plots.response_chart(curve, wavy, ax=ax).set_title(f"γ = {gamma}")
    fitted = curve.predict(wavy)
    errors = wb.metrics.rmse(noisy, fitted), wb.metrics.rmse(truth, fitted)
    print("γ = {}: RMSE {:.2f} from the data, and {:.2f} from the truth".format(gamma, *errors))

# %% [markdown]
# The dashed line is the truth. A small γ is too stiff to follow it, and a large one follows the noise. The largest γ is
# nearest to the data but not to the truth, so γ has to be chosen on cases that the fit has not seen.
#
# ## The costs are a choice
#
# A false negative is a release that ends in a missed court date. A false positive is the detention of someone who would
# have come, and who may lose a job or a home while presumed innocent. No data set says how these compare. In the paper
# a false positive costs twice as much, so detention needs a probability above 2/3.

# %%
costs = wb.Costs(false_negative=1, false_positive=2)
assert_allclose(costs.cutoff, 2 / (2 + 1))

# %% [markdown]
# ## The protocol
#
# The cases are split into three equal samples. Many kernels are fitted on the first. The second chooses among them: it
# keeps those with about two false negatives per false positive, to mirror the costs, and takes a cheap and small one.
# The third sample tests that choice once, against a stepwise logit. We repeat the whole of it on five splits.

# %%
cases = wb.datasets.simulate_fta(1500)
task = wb.Task(cases, "fta", costs=costs, protected="male")
result = wb.fta(task, repeats=5)
summary = result.summary()
print(summary[["fn", "fp", "fn_fp_ratio", "total_cost", "mean_cost", "mean_auc"]].round(2))

assert_allclose(summary["total_cost"], summary["fn"] + 2 * summary["fp"])

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
result.plot("panel", left)
ax = result.plot("scores", right, models="kpclr")

# %% [markdown]
# On the left, as ρ grows the model gets bolder, and the ratio of its errors falls towards the shaded target. Its cost
# climbs as it does so. The right shows why: those who appeared and those who did not get much the same probabilities.
# With so weak a signal, only an overconfident model puts many people above 2/3.
#
# So KPCLR comes far nearer to the wanted ratio than the logit does, and yet costs more. Neither saves anything over
# releasing everyone. Always put the total cost, and the rule that needs no model, beside the ratio.
#
# ## What it means for the people concerned

# %%
confusion = result.confusion("kpclr")
print(confusion)
print(f"Of {confusion[1].sum():.0f} people detained, {confusion.loc[0, 1]:.0f} would have come to court.")
ax = result.plot("flagged")

# %% [markdown]
# In a real court they would be jailed for something that they would not have done. The chart shows how much hangs on
# the costs: with the same logit, the share detained runs from nearly everyone to nearly no one. Whoever sets that ratio
# sets the policy, so it should be set in the open, by people who answer for it.
#
# Errors can also fall unevenly. The models never saw `male`, but other inputs are related to it, so check.

# %%
groups = result.groups().query("model == 'kpclr'").set_index("group").rename_axis("male")
print(groups.filter(regex="^(cases|false_positive_rate)").T.round(2))

# %% [markdown]
# Among those who would have appeared, the share detained is much the same for both sexes, though the intervals leave
# room for a gap of several points. Where two groups fail at different rates, an imperfect model cannot in general
# give them both equal error rates and equally reliable flags. Which to put first is again not a statistical question.
#
# Three more limits would hold with real data.
#
# - Outcomes exist only for people who were released. The model is used on the others too, untested.
# - A record counts arrests and charges, so it reflects where the police look as well as what people do.
# - A forecast does not say what to do. If the response to a flag were a reminder or a ride to court, a false positive
#   would cost little, and the same weak model could be worth having.
#
# ## Exercises
#
# 1. Run the protocol with `selection="loss"`, which picks the kernel with the best probabilities. What happens to the
#    cost, and to the number of people detained?
# 2. With that selection, compare the two models' AUC at `nonlinearity=0` and `nonlinearity=1`. When does a kernel pay?
# 3. Suppose that a flag brings only a reminder, and a false negative costs three times as much as a false positive.
#    Where is the cut-off, who is flagged, and what is now the rule to beat?
