"""Scores that are many and odd enough to reach every branch of a kernel."""

import numpy as np

ROWS = 60_000
SCORES = {
    "uniform": lambda rng: rng.random(ROWS),
    "both signs": lambda rng: rng.normal(size=ROWS),
    "hundreds of orders of magnitude": lambda rng: np.exp(rng.normal(0, 100, ROWS)),
    "the whole range": lambda rng: rng.choice([-1.7e308, -5e-324, 5e-324, 1.7e308], ROWS),
    "five values": lambda rng: rng.integers(0, 5, ROWS).astype(float),
    "signed zeros": lambda rng: rng.normal(0, 0.1, ROWS).round(1),
    "infinities": lambda rng: rng.choice([-np.inf, 1, 1, np.inf], ROWS) * rng.random(ROWS),
    "a large offset": lambda rng: 1e9 + rng.random(ROWS) * 1e-4,
    "constant": lambda rng: np.ones(ROWS),
    "sorted": lambda rng: np.arange(ROWS, dtype=float),
}
