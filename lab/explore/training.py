"""Backpropagation for the discontinuity network, with the refinements of Appendix B.

They are: momentum (B.5), a term that keeps flat spots learning (B.6), a variable learning rate
(B.7), noise on the inputs, an update after every 20 examples, and a training set that grows as it
is mastered.
"""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from evarium.lab.explore.examples import Examples
from evarium.navigation.motion import Floats
from evarium.navigation.network import LAYER_SIZES, Network, inputs

_BATCH = 20
_MOMENTUM = 0.9
_FLAT_SPOT = 0.1
_FIRST_RATE = 0.002
_RATE_RISE = 0.0002
_RATE_CUT = 0.1
_FALLS_BEFORE_A_RISE = 2
_NOISE = 0.005
_MASTERED = 0.95
# Exact labels are not all separable by four depths, so the set also grows when learning stalls.
_EPOCHS_BEFORE_GROWING_ANYWAY = 5


class Trainer:
    def __init__(self, examples: Examples, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        order = self._random.permutation(len(examples.labels))
        self._inputs = inputs(examples.windows[order])
        self._targets = np.where(examples.labels[order], 1.0, -1.0)
        self.network = Network(
            [
                self._random.normal(0, 1 / math.sqrt(before), (before + 1, nodes))
                for before, nodes in pairwise(LAYER_SIZES)
            ]
        )
        self.size = min(_BATCH, len(order))
        """How many of the examples are being trained on."""
        self._changes = [np.zeros_like(weights) for weights in self.network.layers]
        self._rate = _FIRST_RATE
        self._falls = 0

    def train(self, epochs: int) -> Iterator[float]:
        """Yield the error after each epoch: those that grow the set, then `epochs` on all of it."""
        while self.size < len(self._targets):
            for _ in range(_EPOCHS_BEFORE_GROWING_ANYWAY):
                yield self._epoch()
                if self._are_right()[: self.size].mean() >= _MASTERED:
                    break
            self._grow()
        for _ in range(epochs):
            yield self._epoch()

    def _outputs(self, count: int | None = None) -> Floats:
        return self.network.activations(self._inputs[:count])[-1][:, 0]

    def _are_right(self) -> NDArray[np.bool_]:
        return self._outputs() * self._targets > 0

    def _error(self) -> float:
        return float(np.mean((self._targets[: self.size] - self._outputs(self.size)) ** 2) / 2)

    def _grow(self) -> None:
        """Take in examples until the set is no longer mastered, and at least a tenth more."""
        right = self._are_right()
        shares = np.cumsum(right) / np.arange(1, len(right) + 1)
        least = self.size + max(self.size // 10, 1)
        stops = np.flatnonzero((~right & (shares < _MASTERED))[least - 1 :])
        self.size = least + int(stops[0]) if len(stops) else len(right)

    def _epoch(self) -> float:
        before = self._error()
        order = self._random.permutation(self.size)
        noisy = self._inputs[order] + self._random.normal(0, _NOISE, (self.size, LAYER_SIZES[0]))
        for first in range(0, self.size, _BATCH):
            self._update(
                noisy[first : first + _BATCH], self._targets[order[first : first + _BATCH]]
            )
        error = self._error()
        self._falls = self._falls + 1 if error < before else 0
        if error > before:
            self._rate *= 1 - _RATE_CUT
        elif self._falls >= _FALLS_BEFORE_A_RISE:
            self._rate += _RATE_RISE
        return error

    def _update(self, values: Floats, targets: Floats) -> None:
        levels, layers = self.network.activations(values), self.network.layers
        deltas = (1 - levels[-1] ** 2 + _FLAT_SPOT) * (targets[:, None] - levels[-1])
        for layer in reversed(range(len(layers))):
            descent = np.vstack([levels[layer].T @ deltas, deltas.sum(axis=0)])
            deltas = (1 - levels[layer] ** 2) * (deltas @ layers[layer][:-1].T)
            self._changes[layer] = self._rate * descent + _MOMENTUM * self._changes[layer]
            layers[layer] += self._changes[layer]


def error_rate(network: Network, examples: Examples) -> float:
    said = network.activations(inputs(examples.windows))[-1][:, 0] > 0
    return float(np.mean(said != examples.labels))
