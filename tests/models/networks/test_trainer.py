"""The stacked trainer, against plain Keras and against itself one member at a time."""

from functools import partial

import numpy as np
import pytest

from overround.models.networks import graph, trainer
from overround.models.networks.shapes import LossTerms, Shape, TrainingTable
from overround.models.networks.trainer import TrainingPlan, new_members, predict, train

ROWS, WIDTH, BATCH, RATE = 150, 8, 64, 0.025  # so the last batch is short
ONE = Shape(1, (WIDTH, 6, 4, 3), ("softmax", "tanh"), BATCH, drops=False, bets=False)
THREE = ONE._replace(members=3)


def invented(rows=ROWS, seed=0):
    random = np.random.default_rng(seed)
    features = random.normal(size=(rows, WIDTH))
    target = np.eye(3)[(features[:, :3] + random.gumbel(size=(rows, 3))).argmax(axis=1)]
    odds = random.uniform(1.5, 5, (rows, 3))
    return TrainingTable(features, target, odds, odds * target - 1)


TABLE = invented()


def fresh(shape, inputs=None):
    inputs = np.ones((shape.members, WIDTH), bool) if inputs is None else inputs
    rows = np.tile(np.arange(ROWS), (shape.members, 1))
    return new_members(shape, rows, inputs, np.random.default_rng(1))


def orders(members, epochs=3):
    rows = np.tile(np.arange(ROWS), (epochs, members, 1))
    return np.random.default_rng(2).permuted(rows, axis=2)


def trained(shape, weights, orders, **terms):
    training = graph.Training(shape, TABLE, LossTerms(**terms), weights)
    for order in orders:
        training.epoch(order, np.full_like(weights, RATE), 0)
    return training.weights


def in_keras(weights):
    import keras

    layers = zip(ONE.sizes[1:], [*ONE.activations, "softmax"], strict=True)
    model = keras.Sequential([keras.Input((WIDTH,)), *(keras.layers.Dense(*a) for a in layers)])
    parts = np.split(weights, np.cumsum([np.prod(block) for block in ONE.blocks])[:-1])
    model.set_weights(
        [p.reshape(w.shape[::-1]).T for p, w in zip(parts, model.get_weights(), strict=True)]
    )
    model.compile(keras.optimizers.Adam(RATE), "categorical_crossentropy")
    return model


def row_of(model):
    return np.concatenate([part.T.ravel() for part in model.get_weights()])


def batches(order):
    return np.split(order, range(BATCH, ROWS, BATCH))


def test_one_member_agrees_with_plain_keras():
    start = fresh(ONE).weights
    model = in_keras(start[0])
    for order in orders(1, epochs=10):
        for rows in batches(order[0]):
            model.train_on_batch(TABLE.features[rows], TABLE.target[rows])
    ours = trained(ONE, start, orders(1, epochs=10))
    assert abs(ours - start).max() > 0.3
    assert ours[0] == pytest.approx(row_of(model), abs=1e-4)
    expected = model(TABLE.features).numpy()
    assert predict(ONE, ours, TABLE.features)[0] == pytest.approx(expected, abs=1e-5)


def test_the_penalty_agrees_with_the_thesis_equation_in_keras():
    import keras
    import tensorflow as tf

    start, entropy = fresh(THREE).weights, keras.losses.CategoricalCrossentropy()
    models = [in_keras(row) for row in start]
    for rows in batches(orders(1, epochs=1)[0, 0]):
        features, target = TABLE.features[rows], TABLE.target[rows]
        ensemble = np.mean([model(features) for model in models], axis=0)
        for model in models:
            with tf.GradientTape() as tape:
                own = model(features)
                loss = entropy(target, own) - 0.4 * entropy(ensemble, own)
            model.optimizer.apply(tape.gradient(loss, model.weights), model.weights)
    ours = trained(THREE, start, orders(1, epochs=1), penalty=0.4)
    assert ours == pytest.approx(np.array([row_of(model) for model in models]), abs=1e-4)


@pytest.mark.parametrize("in_step", [True, False])
def test_with_lambda_0_each_member_trains_as_if_alone(in_step):
    start = fresh(THREE).weights
    order = orders(1).repeat(3, axis=1) if in_step else orders(3)
    alone = np.vstack([trained(ONE, start[[i]], order[:, [i]]) for i in range(3)])
    assert trained(THREE, start, order, penalty=0) == pytest.approx(alone, abs=1e-5)
    assert trained(THREE, start, order, penalty=0.2) != pytest.approx(alone, abs=1e-2)


def test_each_member_stops_by_itself_and_keeps_its_best_weights(monkeypatch):
    seen, patience = [], 3

    def watched(shape, weights, table, terms):
        answer = graph.evaluate(shape, weights, table, terms)
        seen.append((weights.copy(), answer[1].mean(axis=1)))
        return answer

    monkeypatch.setattr(trainer, "evaluate", watched)
    schedule, random = TrainingPlan(500, RATE, patience), np.random.default_rng(0)
    kept = train(THREE, TABLE, invented(300, seed=1), fresh(THREE), LossTerms(), schedule, random)
    weights, losses = map(np.array, zip(*seen, strict=True))
    best = losses.argmin(axis=0)
    assert len(set(best)) > 1
    assert len(seen) == best.max() + patience + 1
    for member, epoch in enumerate(best):
        assert np.array_equal(kept[member], weights[epoch, member])
        assert np.array_equal(weights[-1, member], weights[epoch + patience, member])


def test_an_epoch_gives_each_member_s_mean_loss():
    weights = fresh(THREE).weights
    training = graph.Training(THREE, TABLE, LossTerms(), weights)
    met = training.epoch(orders(3)[0], np.zeros_like(weights), 0)
    chances = predict(THREE, weights, TABLE.features)[:, TABLE.target == 1]
    assert met == pytest.approx(-np.log(chances).mean(axis=1), abs=1e-5)


def test_with_nothing_held_out_a_member_stops_on_its_training_loss(monkeypatch):
    seen, patience, epoch = [], 2, graph.Training.epoch

    def watched(training, *given):
        loss = epoch(training, *given)
        seen.append((training.weights.copy(), loss))
        return loss

    monkeypatch.setattr(graph.Training, "epoch", watched)
    schedule, random = TrainingPlan(500, 0.2, patience), np.random.default_rng(0)
    kept = train(ONE, TABLE, invented(0), fresh(ONE), LossTerms(), schedule, random)
    weights, losses = map(np.array, zip(*seen, strict=True))
    assert len(seen) == losses.argmin() + patience + 1 < 500
    assert np.array_equal(kept, weights[-1])
    assert not np.array_equal(kept, weights[losses.argmin()])


def test_a_member_is_blind_to_the_features_that_it_lacks():
    inputs = np.ones((3, WIDTH), bool)
    inputs[1, 0] = False
    members, random = fresh(THREE, inputs), np.random.default_rng(0)
    weights = train(THREE, TABLE, TABLE, members, LossTerms(), TrainingPlan(3, RATE), random)
    shifted = TABLE.features + np.eye(WIDTH)[0]
    moved = predict(THREE, weights, shifted) != predict(THREE, weights, TABLE.features)
    assert moved.any(axis=(1, 2)).tolist() == [True, False, True]


def test_a_forecast_does_not_depend_on_the_matches_beside_it():
    weights, features = fresh(THREE).weights, invented(600).features
    together = predict(THREE, weights, features)
    for row in (0, 255, 256, 599):
        assert np.array_equal(predict(THREE, weights, features[[row]])[:, 0], together[:, row])


def test_dropout_drops_its_share_afresh_and_keeps_the_mean():
    import tensorflow as tf

    # A thousand units that all give 1, and a home logit that is their mean.
    shape = Shape(2, (1, 1000, 2), ("relu",), 0, drops=True, bets=False)
    row = np.r_[np.zeros(1000), np.ones(1000), np.full(1000, 0.001), np.zeros(1002)]
    weights, features = tf.constant([row, row], tf.float32), tf.zeros((2, 200, 1))
    logs = [graph._log_probabilities(shape, weights, features, LossTerms(0.3), k) for k in (0, 1)]
    means = -np.diff(logs, axis=2).reshape(4, 200)
    assert means.mean() == pytest.approx(1, abs=0.003)
    assert means.std() == pytest.approx(np.sqrt(0.3 / 0.7 / 1000), rel=0.1)
    assert abs(np.corrcoef(means) - np.eye(4)).max() < 0.25


def test_the_return_loss_is_what_its_smooth_stakes_lose():
    shape, weights = ONE._replace(bets=True), fresh(ONE).weights
    (chances,), (losses,) = graph.evaluate(shape, weights, TABLE, LossTerms(return_weight=0.75))
    powers = np.exp((chances * TABLE.odds - 1) / 0.1)
    profit = (powers * TABLE.payoff).sum(axis=1) / (1 + powers.sum(axis=1))
    entropy = -np.log(chances[TABLE.target == 1])
    assert losses == pytest.approx(0.25 * entropy - 0.75 * profit, abs=1e-4)


@pytest.mark.parametrize(
    "shape",
    [
        Shape(50, (WIDTH, 15, 3), ("softmax",), 100, drops=False, bets=False),
        Shape(4, (WIDTH, 32, 1, 3), ("relu", "gelu"), 100, drops=True, bets=True),
    ],
)
def test_compiling_changes_no_answer(shape, monkeypatch):
    def answers():
        terms = LossTerms(dropout=0.3, penalty=0.2, return_weight=0.5)
        weights = trained(shape, fresh(shape).weights, orders(shape.members, 1), **terms._asdict())
        return weights, *graph.evaluate(shape, weights, TABLE, terms)

    compiled = answers()
    monkeypatch.setattr(graph, "_compiled", partial)
    for ours, plain in zip(compiled, answers(), strict=True):
        np.testing.assert_allclose(ours, plain, atol=1e-3)
