"""Writes keras.json: Keras's own optimizer configs, and where each takes two variables.

Run it as `KERAS_BACKEND=jax python foreign.py`, then `node foreign.mjs`.
"""

import json
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import optimizers
from keras.optimizers import schedules

STEPS = 8
# Two variables of three numbers each. The tiny gradients make the place of epsilon matter.
SCALES = np.array([1, 0.3, 1e-3, 2, 0.1, 3e-4])
START = [0.5, -0.25, 0.125, -0.75, 0.375, 0.25]
CLASSES = [
    "SGD",
    "Adam",
    "AdamW",
    "RMSprop",
    "Adagrad",
    "Adadelta",
    "Adamax",
    "Nadam",
    "Lion",
    "Lamb",
]


def tuned() -> list[optimizers.Optimizer]:
    decay = schedules.ExponentialDecay(0.1, 3, 0.5)
    rates = [
        schedules.ExponentialDecay(0.1, 3, 0.5, staircase=True),
        schedules.InverseTimeDecay(0.1, 2, 0.7),
        schedules.PolynomialDecay(0.1, STEPS, 0.02, power=2.0),
        schedules.CosineDecay(0.1, STEPS, alpha=0.1),
        schedules.CosineDecayRestarts(0.1, 3, t_mul=1.5, m_mul=0.8, alpha=0.1),
        schedules.PiecewiseConstantDecay([1, 4], [0.1, 0.03, 0.009]),
    ]
    return [
        *(optimizers.SGD(rate, momentum=0.8) for rate in rates),
        optimizers.SGD(decay, momentum=0.8, nesterov=True, weight_decay=0.1),
        optimizers.SGD(0.1, clipnorm=0.5),
        optimizers.SGD(0.1, global_clipnorm=0.5),
        optimizers.SGD(0.1, clipvalue=0.2, use_ema=True, ema_momentum=0.7),
        optimizers.Adam(0.1, beta_1=0.8, beta_2=0.7, epsilon=1e-3, amsgrad=True),
        optimizers.AdamW(decay, weight_decay=0.2, epsilon=1e-3),
        optimizers.RMSprop(decay, rho=0.8, momentum=0.5, epsilon=1e-3, centered=True),
        optimizers.Adagrad(0.1, initial_accumulator_value=0.0, epsilon=1e-3),
        optimizers.Adadelta(1.0, rho=0.8, epsilon=1e-3),
        optimizers.Adamax(0.1, beta_1=0.8, beta_2=0.9, epsilon=1e-9),
        optimizers.Nadam(0.1, beta_1=0.8, beta_2=0.9, epsilon=1e-3),
        optimizers.Lion(0.1, beta_1=0.5, beta_2=0.8, weight_decay=0.1),
        optimizers.Lamb(0.1, beta_1=0.8, beta_2=0.9, epsilon=1e-3),
    ]


def follow(optimizer: optimizers.Optimizer, gradients: list[list[float]]) -> dict[str, Any]:
    variables = [keras.Variable(half) for half in np.float32(START).reshape(2, 3)]

    def values() -> list[float]:
        return [float(f"{x:.9g}") for variable in variables for x in variable.numpy()]

    case: dict[str, Any] = {"json": optimizers.serialize(optimizer), "values": []}
    for gradient in gradients:
        halves = np.float32(gradient).reshape(2, 3)
        optimizer.apply([keras.ops.array(half) for half in halves], variables)
        case["values"].append(values())
    if optimizer.use_ema:
        optimizer.finalize_variable_values(variables)
        case["average"] = values()
    return case


def main() -> None:
    gradients = (np.random.default_rng(0).normal(size=(STEPS, 6)) * SCALES).round(7).tolist()
    cases = [
        {**follow(getattr(optimizers, name)(), gradients), "least": {}} for name in CLASSES
    ] + [follow(optimizer, gradients) for optimizer in tuned()]
    head = json.dumps({"version": keras.__version__, "start": START, "gradients": gradients})
    lines = ",\n".join(json.dumps(case) for case in cases)
    Path(__file__).with_name("keras.json").write_text(f'{head[:-1]}, "cases": [\n{lines}\n]}}\n')


if __name__ == "__main__":
    main()
