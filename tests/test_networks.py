import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hearthbeat.activities.steady import steadied
from hearthbeat.arrays import run_edges
from hearthbeat.networks.classifiers import FCN, LSTM, UNET, Classifier
from hearthbeat.networks.fitting import Batch, fit_while_improving
from hearthbeat.networks.layers import convolve, new_layer
from hearthbeat.networks.unet import new_unet, unet


@given(st.integers(1, 20), st.sampled_from([1, 3, 5, 8]))
def test_a_convolution_equals_the_obvious_loop(length, kernel):
    rng = np.random.default_rng(length)
    weights, steps = new_layer(rng, "a", 3, 2, kernel), rng.normal(size=(length, 3))
    expected = np.zeros((length, 2))
    for step in range(length):
        for tap in range(kernel):
            if 0 <= (source := step + tap - (kernel - 1) // 2) < length:
                expected[step] += steps[source] @ weights["a"][tap]
    assert convolve(weights, "a", steps) == pytest.approx(expected, abs=1e-5)


def test_the_unet_that_numpy_runs_is_the_one_that_jax_fits():
    rng = np.random.default_rng(0)
    weights, steps = new_unet(rng, 5, (8, 12, 16), 4), rng.standard_normal((2, 75, 5), "f")
    by_jax = jax.jit(unet, static_argnums=2)(weights, steps, 4)
    assert by_jax.shape == (2, 75, 4)
    assert unet(weights, steps[1], 4) == pytest.approx(np.asarray(by_jax[1]), abs=1e-4)


@pytest.mark.parametrize(
    ("model", "size"),
    [
        (LSTM, 4 * 64 * (64 + 64 + 1) + 65 * 10),
        (FCN, 128 * (8 * 64 + 1) + 256 * (5 * 128 + 1) + 128 * (3 * 256 + 1) + 129 * 10),
        (UNET, pytest.approx(10.5e6, rel=0.01)),
    ],
)
def test_the_paper_s_networks_have_their_published_sizes(model, size):
    weights = Classifier(model, True, 80, 10).new(np.random.default_rng(0))
    assert weights.pop("embedding").shape == (81, 64)
    assert sum(part.size for part in weights.values()) == size


def test_early_stopping_gives_back_the_best_round_and_not_the_last():
    def network(weights, inputs):
        return inputs * weights["scores"]

    taught, held_out = (Batch((np.ones((1, 2)),), np.array([c]), np.ones(1)) for c in (0, 1))
    weights, rounds = fit_while_improving(
        network, {"scores": np.zeros(2, "f")}, iter([taught] * 99), [held_out],
        steps_a_round=1, rounds=99, patience=3, rate=0.1,
    )  # fmt: skip
    assert rounds == 4
    assert weights["scores"] == pytest.approx([0.1, -0.1], abs=1e-4)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 6)), min_size=1))
def test_steadying_leaves_no_short_run_and_keeps_every_long_one(runs):
    kinds, shortest = np.repeat(*np.array(runs).T), np.array([1, 3, 4])

    def in_long_run(values):
        lengths = np.diff(run_edges(values))
        return np.repeat(lengths, lengths) >= shortest[values]

    steady, long = steadied(kinds, shortest), in_long_run(kinds)
    assert (steady[long] == kinds[long]).all()
    assert in_long_run(steady).all() or len(set(steady)) == 1
