"""Draws new candidates, each by changing a few settings of a good one."""

import copy
import random
from typing import Any

from .records import Settings

PERIODIC = [{"type": "periodic", "sigma": sigma, "width": "1 width"} for sigma in (0.3, 1, 3, 10)]
PIECEWISE = [{"type": "piecewise_linear", "bins": f"{share} bins"} for share in (0.1, 0.3, 1, 2)]

# Each is one kind of change: the values from which a key's is drawn.
CHANGES: dict[str, list[Any]] = {
    "data.generate": [{}],
    "data.normalize": ["quantile_linear", "robust", "standard"],
    "data.text_components": [0, 24],
    "model.hidden": [[f"{size} units"] * depth for size in (0.25, 0.5, 1) for depth in (1, 2, 4)],
    "model.activation": ["relu", "gelu", "silu", "selu"],
    "model.dropout": [0, 0.05, 0.2, 0.35],
    "model.heads": [2, 4],
    "model.layer_norm": [True, False],
    "model.residual": [True, False],
    "model.number_embedding": [*PERIODIC, *PIECEWISE, "none"],
    "model.category_embedding": [{"min_categories": 12}, {"width": "2 width"}],
    "optimizer.learning_rate": [0.003, 0.005, 0.012, 0.02, 0.03],
    "optimizer.weight_decay": [0.01, 0.03, 0.3, 0.6, 1.5],
    "regularizer": [{"type": "l1", "coefficient": f"{it} noise"} for it in (0.001, 0.004, 0.012)],
    "train.batch_size": ["0.5 batch", "2 batch"],
    "train.epochs": ["0.5 epochs", "1 epochs", "2 epochs"],
}


def vary(settings: Settings, rng: random.Random) -> Settings:
    varied = copy.deepcopy(settings)
    for key in rng.sample(sorted(CHANGES), 3):
        section, _, name = key.rpartition(".")
        target = varied.setdefault(section, {}) if section else varied
        target[name] = copy.deepcopy(rng.choice(CHANGES[key]))
    return varied
