"""Other losses and several outputs, in both ways of training."""

import copy
import logging

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor
from torch import nn
from torch.nn import functional

from urbf_tutorial import predict, train, train_together
from urbf_tutorial.data import split
from urbf_tutorial.networks import build_network

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(-1, 1, (300, 2))
LABELS = np.argmax(X @ [[2, -2, 0], [0, 0, 2]] + RANDOM.gumbel(size=(300, 3)), axis=1)
COUNTS = RANDOM.poisson(np.exp(1 + X[:, 0]))
PAIRS = X @ [[1, 2], [3, -1]] + RANDOM.normal(size=(300, 2))


def together(model, *data, **options):
    return train_together([model], *data, **options)[0]


both_ways = pytest.mark.parametrize("fit", [train, together])


def gaussian_likelihood(outputs, y):
    mean, log_variance = outputs.T
    return ((y - mean) ** 2 / log_variance.exp() + log_variance).mean()


@both_ways
@pytest.mark.parametrize(
    ("y", "outputs", "loss", "link", "reference"),
    [
        (LABELS, 3, nn.CrossEntropyLoss(), lambda z: z.softmax(1), LogisticRegression(C=1e9)),
        (LABELS > 0, 1, nn.BCEWithLogitsLoss(), torch.sigmoid, LogisticRegression(C=1e9)),
        (COUNTS, 1, nn.PoissonNLLLoss(), torch.exp, PoissonRegressor(alpha=0)),
        (PAIRS, 2, None, torch.clone, LinearRegression()),
    ],
)
def test_a_linear_model_reaches_scikit_learns_fit(fit, y, outputs, loss, link, reference):
    model = nn.Linear(2, outputs)
    fit(model, (X, y), (X, y), learning_rate=0.1, epochs=200, batch_size=300, loss=loss)
    expected = getattr(reference.fit(X, y), "predict_proba", reference.predict)(X)
    expected = expected[:, 1] if y.dtype == bool else expected
    assert_allclose(link(torch.tensor(predict(model, X))), expected, atol=0.02)


@pytest.mark.parametrize(
    ("y", "outputs", "loss"),
    [
        (LABELS, 3, nn.CrossEntropyLoss(weight=torch.tensor([1.0, 2, 5]).double())),
        (LABELS.astype(float), 3, functional.cross_entropy),
        (np.eye(3)[LABELS], 3, nn.CrossEntropyLoss()),
        (np.c_[COUNTS, LABELS], 2, nn.PoissonNLLLoss()),
        (PAIRS, 2, None),
        (PAIRS[:, 0], 2, gaussian_likelihood),
        (PAIRS[:, 0], 1, lambda outputs, y: (outputs - y).square().mean().sqrt()),
    ],
)
def test_a_batch_of_models_trains_as_the_plain_loop_does(y, outputs, loss, caplog):
    caplog.set_level(logging.INFO, "urbf_tutorial")
    models = [
        build_network("urbf", 2, out_features=outputs, low=-1, seed=s).double() for s in (0, 1)
    ]
    references, data = copy.deepcopy(models), [(X[:100], y[:100]), (X[100:200], y[100:200])]
    options = {"learning_rate": 0.01, "epochs": 3, "batch_size": 32, "loss": loss}
    runs = train_together(models, data, (X, y), **options)
    assert caplog.messages == ["training a batch of 2 by vmap"]
    for model, reference, own, run in zip(models, references, data, runs, strict=True):
        expected = train(reference, own, (X, y), **options)
        assert_allclose(run.train_loss, expected.train_loss)
        assert_allclose(run.validation_loss, expected.validation_loss)
        assert_allclose(predict(model, X), predict(reference, X), atol=1e-7)


@both_ways
@pytest.mark.parametrize(
    ("y", "outputs", "loss", "message"),
    [
        (LABELS, 3, None, r"to \(N, 1\) like y, got \(2, 3\); for class labels"),
        (COUNTS, 2, nn.PoissonNLLLoss(), r"to \(N, 1\) like y"),
        (PAIRS, 1, lambda a, b: (a - b).mean(), r"to \(N, 2\) like y"),
        (COUNTS, 2, lambda a, b: (a - b).mean(), r"takes outputs \(3, 2\) and targets \(3,\)"),
        (LABELS, 1, nn.CrossEntropyLoss(), "one output per class"),
        (LABELS + 1, 3, nn.CrossEntropyLoss(), "labels from 0 to 2.*got 3"),
        (LABELS / 3, 3, nn.CrossEntropyLoss(), "whole labels.*target=False"),
        (LABELS, 1, nn.BCEWithLogitsLoss(), "from 0 to 1, got 0 to 2"),
        (COUNTS - 3, 1, nn.PoissonNLLLoss(), "counts, got -3"),
        (COUNTS, 1, nn.L1Loss(reduction="sum"), "reduction='mean'"),
        (COUNTS, 1, lambda a, b: a - b, r"one mean, got shape \(2, 1\)"),
        (COUNTS, 1, nn.L1Loss, "with the brackets"),
    ],
)
def test_a_mismatch_is_refused(fit, y, outputs, loss, message):
    with pytest.raises((ValueError, TypeError), match=message):
        fit(nn.Linear(2, outputs), (X, y), (X, y), learning_rate=0.1, epochs=1, loss=loss)


@pytest.mark.parametrize("y", [LABELS, torch.tensor(LABELS), LABELS > 0, PAIRS])
def test_a_split_keeps_the_rows_and_the_type_of_its_targets(y):
    rows = split(X, np.arange(300.0)).test[1].astype(int)
    for data in [split(X, y), split(X, y).scaled(target=False)]:
        np.testing.assert_array_equal(data.test[1], np.asarray(y)[rows], strict=True)
    assert_allclose(split(X, y).scaled().train[1].std(0), 1)


@pytest.mark.parametrize("method", ["mlp", "urbf", "ffm"])
def test_a_smooth_activation_gives_the_true_second_derivative(method):
    model = build_network(method, 1, activation=nn.Tanh).double()
    assert not any(isinstance(layer, nn.ReLU) for layer in model)
    x, h = torch.linspace(0, 1, 50, dtype=torch.float64)[:, None].requires_grad_(), 1e-4
    (slope,) = torch.autograd.grad(model(x).sum(), x, create_graph=True)
    expected = (model(x + h) - 2 * model(x) + model(x - h)) / h**2
    assert expected.abs().max() > 1e-3
    torch.testing.assert_close(torch.autograd.grad(slope.sum(), x)[0], expected, rtol=0, atol=1e-4)
