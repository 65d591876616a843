import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize

import workbench as wb
from workbench import models
from workbench.stats.network import ACTIVATIONS, Loss, Network
from workbench.stats.optimisers import OPTIMISERS


def random_loss(sizes, activation, output):
    random, network = np.random.default_rng(0), Network(sizes, activation, output)
    targets = np.eye(max(sizes[-1], 2))[random.integers(sizes[-1] + (sizes[-1] == 1), size=30)][:, : sizes[-1]]
    decay, weights = random.random((2, len(network))) / 10, random.normal(size=(2, len(network)))
    return Loss(
        network, random.normal(size=(30, sizes[0])), targets, random.dirichlet(np.ones(30)), decay, 1 + 0 * decay
    ), weights


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize(("outputs", "output"), [(1, "linear"), (1, "logistic"), (3, "logistic"), (3, "softmax")])
@pytest.mark.parametrize("hidden", [(), (4,), (3, 2)])
def test_gradients_equal_finite_differences(hidden, outputs, output, activation):
    loss, weights = random_loss((5, *hidden, outputs), activation, output)
    differences = [(loss(weights + step) - loss(weights - step)) / 2e-6 for step in 1e-6 * np.eye(weights.shape[1])]
    assert_allclose(loss.gradient(weights), np.transpose(differences), atol=1e-7)


@pytest.mark.parametrize(("outputs", "output"), [(1, "linear"), (3, "logistic"), (3, "softmax")])
def test_with_no_hidden_layer_the_curvature_is_the_hessian(outputs, output):
    loss, weights = random_loss((4, outputs), "tanh", output)
    one = loss.only([0])
    assert_allclose(
        one.curvature(weights[:1]), optimize.approx_fprime(weights[0], lambda w: one.gradient(w[None])[0]), atol=1e-6
    )


@pytest.mark.parametrize("optimiser", ["conjugate_gradient", "levenberg_marquardt"])
@pytest.mark.parametrize("kind", ["binary", "multiclass", "regression"])
def test_with_no_hidden_layer_it_is_the_regression(kind, optimiser, simulate):
    task, settings = (
        wb.Task(simulate(kind), "y"),
        {"hidden": 0, "decay": 0, "early_stopping": False, "optimiser": optimiser},
    )
    plain = wb.fit(task, {"binary": "logit", "multiclass": "multinomial_logit", "regression": "linear"}[kind])
    features = task.development.features
    assert_allclose(wb.fit(task, "mlp", settings=settings).predicts(features), plain.predicts(features), atol=1e-5)


@pytest.mark.parametrize("activation", ["tanh", "logistic"])
@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_each_optimiser_learns_xor(optimiser, activation):
    x, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    model = models.MLPClassifier(
        4, optimiser=optimiser, activation=activation, decay=0, max_steps=600, early_stopping=False
    ).fit(x, y)
    assert_allclose(model.predict_proba(x)[:, 1], y, atol=0.1)


def test_the_search_finds_that_one_unit_is_too_few():
    random = np.random.default_rng(0)
    x = random.normal(size=(2000, 3))
    model = models.MLPClassifier(range(1, 11)).fit(x, x[:, 0] * x[:, 1] + random.normal(size=2000) / 4 > 0)
    losses = model.candidates_.set_index("hidden")["loss"]
    assert losses.index.tolist() == list(range(1, 11))
    assert losses[1] > losses.min() + 0.2
    assert [table.shape for table in model.weights()] == [(4, losses.idxmin()), (losses.idxmin() + 1, 1)]
    assert model.curve_["validation"][model.curve_["chosen"]].item() == losses.min()


def test_the_listed_weights_give_the_prediction():
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 2))
    y = (x[:, 0] > 0) + 1 * (x[:, 1] > 0)
    model = models.MLPClassifier(3, layers=2, output="winner_take_all", tame=False).fit(x, y)
    values = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    for table in model.weights():
        values = np.tanh(sums := table.iloc[0].to_numpy() + values @ table.iloc[1:].to_numpy())
    assert_array_equal(model.predict(x), sums.argmax(axis=1))
    assert model.score(x, y) > 0.7


@pytest.mark.parametrize("name", ["mlp", "svm"])
def test_long_tails_need_no_preparation(name, simulate):
    table = simulate(rows=1000)
    raw = table.assign(income=np.exp(4 * table["income"]), debt=np.sinh(4 * table["debt"]))
    plain, tailed = (wb.benchmark(wb.Task(t, "y"), name, repeats=1).summary("auc")["auc"].item() for t in (table, raw))
    assert tailed > plain - 0.025


def test_decay_shrinks_the_weights(simulate):
    x, y = (table := simulate()).drop(columns="y"), table["y"]
    loose, tight = (models.MLPClassifier(decay=d, early_stopping=False).fit(x, y).weights()[0][1:] for d in (0, 10))
    assert np.linalg.norm(tight) < np.linalg.norm(loose) / 5
