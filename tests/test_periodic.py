import pickle

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from torch import nn

from urbf_tutorial import URBF, plots, predict, train_together


@given(st.integers(1, 9), st.floats(-5, 5), st.floats(0.5, 24), st.floats(0.3, 4))
def test_a_periodic_input_has_von_mises_curves_and_the_other_gaussians(count, low, period, overlap):
    options = {"low": low, "high": low + period, "overlap": overlap}
    layer = URBF(2, count, periodic=[True, False], **options).double()
    x = torch.linspace(low - period, low + 2 * period, 41, dtype=torch.float64)[:, None].repeat(
        1, 2
    )
    angles = 2 * np.pi * ((x[:, :1].numpy() - low) / period - (np.arange(count) + 0.5) / count)
    curve = stats.vonmises((count / (2 * np.pi * overlap)) ** 2)
    code = layer(x).detach()
    assert_allclose(code[:, :count], curve.pdf(angles) / curve.pdf(0), atol=1e-4)
    assert torch.equal(code[:, count:], URBF(2, count, **options).double()(x)[:, count:])


def test_narrow_curves_are_the_gaussians():
    x = torch.linspace(0.2, 0.8, 999)[:, None]
    difference = URBF(1, 8, overlap=0.1, periodic=True)(x) - URBF(1, 8, overlap=0.1)(x)
    assert 0 < difference.abs().max() < 1e-3


def test_it_is_smooth_at_the_join_and_opposite_a_centre():
    layer = URBF(1, 2, periodic=True).double()
    x = torch.tensor([[0.0], [0.25], [0.75], [1.0]], dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(layer, x)
    assert torch.autograd.gradgradcheck(layer, x)


def test_a_fit_of_hours_has_no_jump_at_midnight():
    hours = np.random.default_rng(0).uniform(0, 24, (200, 1))
    data = hours, np.sin(2 * np.pi * hours[:, 0] / 24)
    model = nn.Sequential(URBF(1, 8, high=24, overlap=1, periodic=True), nn.Linear(8, 1))
    (run,) = train_together([model], data, data, learning_rate=0.05, epochs=60)
    assert run.best_loss < 0.005
    assert np.ptp(predict(model, [[0], [24], [48]])) < 1e-5


def test_what_is_stored_keeps_the_period_and_older_pickles_have_none():
    layer, other = (URBF(2, 3, high=high, periodic=[False, True]) for high in (24, 7))
    other.load_state_dict(layer.state_dict())
    assert torch.equal(other(torch.ones(2)), layer(torch.ones(2)))
    assert "periodic=[False, True]" in repr(layer)
    with pytest.raises(RuntimeError, match="periods"):
        URBF(2, 3).load_state_dict(layer.state_dict())
    del (old := URBF(2, 3))._buffers["periods"]
    assert torch.equal(pickle.loads(pickle.dumps(old))(torch.ones(2)), URBF(2, 3)(torch.ones(2)))


@pytest.mark.parametrize("periodic", [24, [0, 1], [True]])
def test_a_period_or_an_index_is_not_taken_for_true(periodic):
    with pytest.raises(ValueError, match="expected periodic to be"):
        URBF(2, 3, periodic=periodic)


def test_the_plot_draws_each_inputs_curves_as_they_are_now():
    layer = URBF(2, [3, 4], high=[10, 24], periodic=[False, True])
    layer.widths.data[0] = -0.001
    plain, circular = plots.tuning_curves(layer)
    assert (len(plain.lines), len(circular.lines), circular.get_xlim()) == (3, 4, (0, 24))
    x, response = plain.lines[0].get_data()
    assert_allclose(response, np.exp(-0.5 * ((x - 10 / 6) / 0.001) ** 2), atol=1e-4)
    assert response.max() == pytest.approx(1)
    with pytest.raises(TypeError, match="got Sequential"):
        plots.tuning_curves(nn.Sequential(layer))
