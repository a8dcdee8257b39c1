"""A small fully connected network with ReLU, and Adam. Its weights are one flat array."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bellman_tui.model.numbers import Array


class Layer(NamedTuple):
    """One layer's share of the flat array of weights, as views into it."""

    matrix: Array
    bias: Array


@dataclass(frozen=True)
class Network:
    """The shape of a network. Each method takes the weights to use."""

    sizes: tuple[int, ...]  # inputs, hidden layers, outputs

    def layers(self, weights: Array) -> list[Layer]:
        layers = []
        start = 0
        for inputs, outputs in pairwise(self.sizes):
            stop = start + (inputs + 1) * outputs
            block = weights[start:stop].reshape(inputs + 1, outputs)
            layers.append(Layer(block[:-1], block[-1]))
            start = stop
        return layers

    def initial(self, seed: int) -> Array:
        """He's initialisation, with a small last layer so that values start near 0."""
        random = np.random.default_rng(seed)
        count = sum((inputs + 1) * outputs for inputs, outputs in pairwise(self.sizes))
        weights = np.zeros(count)
        layers = self.layers(weights)
        for layer in layers:
            spread = np.sqrt(2 / min(len(layer.matrix), 64))
            layer.matrix[:] = random.normal(0, spread, layer.matrix.shape)
        layers[-1].matrix[:] *= 0.1
        return weights

    def activations(self, weights: Array, inputs: Array) -> list[Array]:
        """The inputs, and then what comes out of each layer."""
        *hidden_layers, last = self.layers(weights)
        signals = [inputs]
        for layer in hidden_layers:
            signals.append(np.maximum(signals[-1] @ layer.matrix + layer.bias, 0))
        signals.append(signals[-1] @ last.matrix + last.bias)
        return signals

    def predict(self, weights: Array, inputs: Array) -> Array:
        return self.activations(weights, inputs)[-1]

    def gradient(
        self, weights: Array, inputs: Array, outputs: Array, targets: Array
    ) -> tuple[Array, Array]:
        """The gradient of mean (prediction - target)² over the chosen outputs; the predictions."""
        *signals, predicted = self.activations(weights, inputs)
        rows = np.arange(len(inputs))
        predictions = predicted[rows, outputs]
        slope = np.zeros_like(predicted)
        slope[rows, outputs] = 2 * (predictions - targets) / len(inputs)

        # Backpropagation: the slope goes from the last layer to the first.
        gradient = np.empty_like(weights)
        layers = list(zip(self.layers(weights), self.layers(gradient), signals, strict=True))
        for layer, layer_gradient, signal in reversed(layers):
            layer_gradient.matrix[:] = signal.T @ slope
            layer_gradient.bias[:] = slope.sum(axis=0)
            slope = (slope @ layer.matrix.T) * (signal > 0)  # ReLU passes it only where it was on
        return gradient, predictions


class Adam:
    """Steps along the gradient's running mean, scaled by the root of its running mean square."""

    def __init__(self, weight_count: int) -> None:
        self.steps = 0
        self.mean = np.zeros(weight_count)
        self.mean_square = np.zeros(weight_count)

    def change(self, gradient: Array, rate: float) -> Array:
        """What to add to the weights."""
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.mean_square += 0.001 * (gradient * gradient - self.mean_square)
        if self.steps % 100 == 0:  # a dead unit's means decay into denormal floats, which are slow
            for means in self.mean, self.mean_square:
                means[np.abs(means) < 1e-100] = 0

        # Both means start at 0, so their first values are too small by these factors.
        mean_bias = 1 - 0.9**self.steps
        square_bias = 1 - 0.999**self.steps
        size = np.sqrt(self.mean_square / square_bias) + 1e-8
        return np.asarray(-rate / mean_bias * self.mean / size)
