"""Every member's forward pass, loss and Adam step, as one graph that XLA compiles.

Tensors run member × unit × match. The long axis comes last, so the loops vectorise although the
layers are narrow, and each member can have a batch of its own.

XLA compiles for fixed shapes, and windows differ in length. So a window sits in a table with room
to spare, and its row count is a number that the loop reads: spare rows cost no arithmetic.

This is the only module that imports TensorFlow.
"""

import os
from collections.abc import Callable
from functools import cache, partial
from threading import Lock
from typing import Any

import numpy as np

from overround.arrays import Floats, Ints
from overround.models.networks.shapes import LossTerms, Shape, Singles, TrainingTable

# Read as TensorFlow loads. oneDNN announces itself at any log level, and XLA has no use for it.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

import tensorflow as tf

Tensor = Any

_LEAST_ROOM = 8192  # rows; a longer window doubles it
_CHUNK = 256  # rows evaluated at a time
_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-7  # Adam, as in Keras
_SOFTNESS = 0.1  # a lead in edge of this much multiplies a stake by e
_TRACING = Lock()


class Training:
    """The members' weights and Adam's memory, from one epoch to the next."""

    def __init__(
        self, shape: Shape, table: TrainingTable, terms: LossTerms, weights: Singles
    ) -> None:
        room = max(_LEAST_ROOM, 1 << (len(table.features) - 1).bit_length())
        self._epoch = _compiled(_train_epoch, shape)
        self._table = tuple(tf.constant(_padded(column, room)) for column in table)
        self._terms = tf.constant(terms, tf.float32)
        self._order = np.zeros((shape.members, room + shape.batch_size), np.int32)
        blank = tf.zeros(weights.shape)
        self._state = (tf.constant(weights), blank, blank, tf.constant(0))

    @property
    def weights(self) -> Singles:
        return np.asarray(self._state[0])

    def epoch(self, order: Ints, rates: Singles, key: int) -> Singles:
        """Take each member through its row of `order`, and give the mean loss that each met.

        `rates` has one for every weight.
        """
        self._order[:, : order.shape[1]] = order
        numbers = np.array([order.shape[1], key], np.int32)
        self._state, total = self._epoch(
            self._state, self._table, self._terms, self._order, rates, numbers
        )
        return np.asarray(np.divide(total, order.shape[1]), np.float32)


def evaluate(
    shape: Shape, weights: Singles, table: TrainingTable, terms: LossTerms
) -> tuple[Floats, Floats]:
    """Probabilities by member, match and outcome, and losses by member and match."""
    run, rows = _compiled(_evaluate, shape._replace(batch_size=0, drops=False)), len(table.features)
    numbers, chunks = np.array(terms, np.float32), []
    # Gathered as in training: TensorFlow 2.22 miscompiles a broadcast into this matrix product.
    everyone = np.tile(np.arange(_CHUNK, dtype=np.int32), (shape.members, 1))
    for first in range(0, rows, _CHUNK):
        chunk = tuple(_padded(column[first : first + _CHUNK], _CHUNK) for column in table)
        chunks.append(run(weights, chunk, numbers, everyone))
    probabilities, losses = (
        np.concatenate(parts, axis=1, dtype=np.float64)[:, :rows]
        for parts in zip(*chunks, strict=True)
    )
    return probabilities, losses


def _padded(values: Floats, rows: int) -> Singles:
    padded = np.zeros((rows, values.shape[1]), np.float32)
    padded[: len(values)] = values
    return padded


def _compiled(function: Callable[..., Any], shape: Shape) -> Any:
    with _TRACING:
        return _function(function, shape)


@cache
def _function(function: Callable[..., Any], shape: Shape) -> Any:
    return tf.function(partial(function, shape), jit_compile=True, autograph=False)


def _train_epoch(
    shape: Shape,
    state: Tensor,
    table: Tensor,
    terms: Tensor,
    order: Tensor,
    rates: Tensor,
    numbers: Tensor,
) -> Tensor:
    count, key = tf.unstack(numbers)
    size, settings = shape.batch_size, LossTerms(*tf.unstack(terms))

    def step(first: Tensor, state: Tensor, total: Tensor) -> Tensor:
        weights, mean, square, steps = state
        rows = tf.slice(order, [0, first], [shape.members, size])
        batch = TrainingTable(*(tf.gather(column, rows) for column in table))
        real = tf.cast(first + tf.range(size) < count, tf.float32)
        with tf.GradientTape() as tape:
            tape.watch(weights)
            logs = _log_probabilities(shape, weights, batch.features, settings, key + first)
            losses = tf.reduce_sum(_losses(shape, logs, batch, settings) * real, axis=1)
            loss = tf.reduce_sum(losses) / tf.reduce_sum(real)
        gradient, time = tape.gradient(loss, weights), tf.cast(steps + 1, tf.float32)
        mean += (gradient - mean) * (1 - _BETA_1)
        square += (gradient * gradient - square) * (1 - _BETA_2)
        unbias = tf.sqrt(1 - _BETA_2**time) / (1 - _BETA_1**time)
        weights -= rates * unbias * mean / (tf.sqrt(square) + _EPSILON)
        return first + size, (weights, mean, square, steps + 1), total + losses

    start = (0, state, tf.zeros(shape.members))
    return tf.while_loop(lambda first, *_: first < count, step, start)[1:]


def _evaluate(shape: Shape, weights: Tensor, table: Tensor, terms: Tensor, rows: Tensor) -> Tensor:
    batch = TrainingTable(*(tf.gather(column, rows) for column in table))
    settings = LossTerms(*tf.unstack(terms))
    logs = _log_probabilities(shape, weights, batch.features, settings, 0)
    return _turned(tf.exp(logs)), _losses(shape, logs, batch, settings)


def _log_probabilities(
    shape: Shape, weights: Tensor, features: Tensor, terms: LossTerms, key: Tensor
) -> Tensor:
    parts = tf.split(weights, [units * width for units, width in shape.blocks], axis=1)
    blocks = [tf.reshape(part, [-1, *size]) for part, size in zip(parts, shape.blocks, strict=True)]
    values = tf.matmul(blocks[0], features, transpose_b=True) + blocks[1]
    for layer, name in enumerate(shape.activations, start=1):
        values = _softmax(values) if name == "softmax" else getattr(tf.nn, name)(values)
        if shape.drops:
            kept = _uniform(values.shape, key, layer) >= terms.dropout
            values *= tf.cast(kept, tf.float32) / (1 - terms.dropout)
        values = blocks[2 * layer] @ values + blocks[2 * layer + 1]
    return values - tf.reduce_logsumexp(values, axis=1, keepdims=True)


def _losses(shape: Shape, logs: Tensor, batch: TrainingTable, terms: LossTerms) -> Tensor:
    """By member and match. Each member takes the ensemble's forecast as given."""
    probabilities = tf.exp(logs)
    ensemble = tf.stop_gradient(tf.reduce_mean(probabilities, axis=0))
    entropy = -tf.reduce_sum((_turned(batch.target) - terms.penalty * ensemble) * logs, axis=1)
    if not shape.bets:
        return entropy
    # A smooth value strategy: a unit is shared among the outcomes and no bet, whose edge is 0.
    edges = tf.pad(probabilities * _turned(batch.odds) - 1, [[0, 0], [0, 1], [0, 0]])
    stakes = _softmax(edges / _SOFTNESS)[:, :-1]
    profit = tf.reduce_sum(stakes * _turned(batch.payoff), axis=1)
    return (1 - terms.return_weight) * entropy - terms.return_weight * profit


def _softmax(values: Tensor) -> Tensor:
    """Over the units. TensorFlow's own would move them to the last axis, which is slow."""
    powers = tf.exp(values - tf.stop_gradient(tf.reduce_max(values, axis=1, keepdims=True)))
    return powers / tf.reduce_sum(powers, axis=1, keepdims=True)


def _turned(values: Tensor) -> Tensor:
    return tf.transpose(values, [0, 2, 1])


def _uniform(size: Any, key: Tensor, stream: int) -> Tensor:
    """Hashed counters. TensorFlow's generators would cost more than the rest of the step."""
    start = _mixed(_mixed(tf.cast(key, tf.uint32)) + stream)
    counters = tf.cast(tf.reshape(tf.range(size.num_elements()), size), tf.uint32)
    bits = tf.bitwise.right_shift(_mixed(counters + start), 8)
    return tf.cast(tf.cast(bits, tf.int32), tf.float32) / 2**24


def _mixed(bits: Tensor) -> Tensor:
    """The finaliser of Austin Appleby's MurmurHash3."""
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        bits = tf.bitwise.bitwise_xor(bits, tf.bitwise.right_shift(bits, shift)) * factor
    return bits
