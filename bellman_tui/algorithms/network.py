"""A small fully connected network with ReLU, and Adam. Its weights are one flat array."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bellman_tui.model.numbers import Array


@dataclass(frozen=True)
class Network:
    sizes: tuple[int, ...]  # inputs, hidden layers, outputs

    def layers(self, weights: Array) -> list[tuple[Array, Array]]:
        """Each layer's matrix and bias, as views of the flat array."""
        layers, at = [], 0
        for inputs, outputs in pairwise(self.sizes):
            block = weights[at : at + (inputs + 1) * outputs].reshape(inputs + 1, outputs)
            layers.append((block[:-1], block[-1]))
            at += block.size
        return layers

    def initial(self, seed: int) -> Array:
        """He's initialisation, with a small last layer so that values start near 0."""
        rng = np.random.default_rng(seed)
        weights = np.zeros(sum((a + 1) * b for a, b in pairwise(self.sizes)))
        for matrix, _ in self.layers(weights):
            matrix[:] = rng.normal(0, np.sqrt(2 / min(len(matrix), 64)), matrix.shape)
        matrix *= 0.1
        return weights

    def activations(self, weights: Array, inputs: Array) -> list[Array]:
        *hidden, (matrix, bias) = self.layers(weights)
        signals = [inputs]
        for hidden_matrix, hidden_bias in hidden:
            signals.append(np.maximum(signals[-1] @ hidden_matrix + hidden_bias, 0))
        return [*signals, signals[-1] @ matrix + bias]

    def predict(self, weights: Array, inputs: Array) -> Array:
        return self.activations(weights, inputs)[-1]

    def gradient(
        self, weights: Array, inputs: Array, outputs: Array, targets: Array
    ) -> tuple[Array, Array]:
        """The gradient of mean (prediction - target)² over the chosen outputs; the predictions."""
        *signals, predicted = self.activations(weights, inputs)
        rows, slope = np.arange(len(inputs)), np.zeros_like(predicted)
        slope[rows, outputs] = 2 * (predicted[rows, outputs] - targets) / len(inputs)
        gradient = np.empty_like(weights)
        layers = zip(self.layers(weights), self.layers(gradient), signals, strict=True)
        for (matrix, _), (by_matrix, by_bias), signal in reversed(list(layers)):
            by_matrix[:], by_bias[:] = signal.T @ slope, slope.sum(axis=0)
            slope = (slope @ matrix.T) * (signal > 0)
        return gradient, predicted[rows, outputs]


def adam(gradient: Array, moments: Array, step: int, rate: float) -> Array:
    """The change to the weights. `moments` holds the two running means, and is updated."""
    mean, square = moments
    mean += 0.1 * (gradient - mean)
    square += 0.001 * (gradient * gradient - square)
    if step % 100 == 0:  # a dead unit's mean decays into denormal floats, which are slow
        moments[np.abs(moments) < 1e-100] = 0
    return np.asarray(-rate / (1 - 0.9**step) * mean / (np.sqrt(square / (1 - 0.999**step)) + 1e-8))
