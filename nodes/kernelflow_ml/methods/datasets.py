"""Small classification problems in the plane. Each gives its points and their class codes."""

import numpy as np
from numpy.random import Generator

from kernelflow_ml.arrays import Floats, Indices

SINE_WEIGHT = 4.0


def sine_probability(x: Floats, weight: float) -> Floats:
    """P(y = 1) = 1 / (1 + exp(−weight · sin(x₁x₂)))"""
    chances: Floats = np.exp(-np.logaddexp(0, -weight * np.sin(x[:, 0] * x[:, 1])))
    return chances


def sine(random: Generator, count: int, weight: float) -> tuple[Floats, Indices]:
    x = random.standard_normal((count, 2))
    return x, (random.random(count) < sine_probability(x, weight)).astype(np.intp)


def blobs(random: Generator, count: int, noise: float, classes: int) -> tuple[Floats, Indices]:
    """Clouds around points that are evenly spread on the unit circle."""
    codes = _even_codes(random, count, classes)
    centres = _on_circle(np.pi * (1.25 + 2 * codes / classes))
    return centres + random.normal(0, noise, (count, 2)), codes


def moons(random: Generator, count: int, noise: float) -> tuple[Floats, Indices]:
    """Two half circles that hook into each other."""
    codes = _even_codes(random, count, 2)
    arc = _on_circle(random.uniform(0, np.pi, count))
    x = np.where(codes[:, None] == 0, arc, np.array([1, 0.5]) - arc)
    return x + random.normal(0, noise, (count, 2)), codes


def circles(random: Generator, count: int, noise: float) -> tuple[Floats, Indices]:
    """A ring of radius 1 around one of radius 0.4."""
    codes = _even_codes(random, count, 2)
    x = _on_circle(random.uniform(0, 2 * np.pi, count)) * np.where(codes, 0.4, 1.0)[:, None]
    return x + random.normal(0, noise, (count, 2)), codes


def xor(random: Generator, count: int, noise: float) -> tuple[Floats, Indices]:
    """Clouds around (±1, ±1). Class 1 is where the two signs differ."""
    corners = _even_codes(random, count, 4)
    centres = np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]])[corners]
    return centres + random.normal(0, noise, (count, 2)), corners % 2


def _even_codes(random: Generator, count: int, classes: int) -> Indices:
    return random.permutation(np.arange(count) % classes)


def _on_circle(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])
