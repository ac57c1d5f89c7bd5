"""Write steps.json: what the peers' own code gives, step by step, for fixed gradients.

    python steps.py

`recipes` holds the values after each step, `schedules` the factor at each step.
"""

import json
from pathlib import Path

import jax
import numpy as np
import optax
import torch
from generate import keras, make_rule
from torch.optim import lr_scheduler

STEPS = 12
SHAPES = {"tall": (4, 3), "wide": (2, 5)}
RNG = np.random.default_rng(0)
START = {name: RNG.standard_normal(shape).round(3) for name, shape in SHAPES.items()}
GRADIENTS = [
    {name: RNG.standard_normal(shape).round(3) for name, shape in SHAPES.items()}
    for _ in range(STEPS)
]
LOSSES = [5, 4, 4, 4.5, 4, 3.9999, 4, 4, 4, 2, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3]

# A rule with no options but the rate shows that the defaults agree too.
DEFAULT_RULES = "sgd adagrad rmsprop adadelta adam adamw adamax nadam radam lion lamb"
RULES = [
    *({"type": kind} for kind in DEFAULT_RULES.split()),
    {"type": "sgd", "momentum": 0.8, "weight_decay": 0.5},
    {"type": "rmsprop", "momentum": 0.7, "centered": True, "rho": 0.8},
    {"type": "rmsprop", "momentum": 0.7, "rho": 0.9, "epsilon": 0.01}
    | {"epsilon_in_sqrt": True, "lr_in_momentum": True},
    {"type": "adamw", "amsgrad": True, "beta1": 0.9, "beta2": 0.5, "weight_decay": 0.2},
    {"type": "nadam", "momentum_decay": 0.5, "weight_decay": 0.2},
    {"type": "lamb", "weight_decay": 0.2},
]


def rate_at(step):
    return 0.1 if step < 6 else 0.03


def by_single_rule(options):
    spec = {"optimizer": options | {"learning_rate": 0.1}, "decay_mult": 1}
    rules = {name: make_rule(spec, value) for name, value in START.items()}
    values = START
    for step, gradient in enumerate(GRADIENTS):
        values = {n: rules[n](values[n], gradient[n], rate_at(step)) for n in values}
        yield values


def by_optax(transform, params=START, values_in=lambda params: params):
    state = transform.init(params)
    for gradient in GRADIENTS:
        updates, state = transform.update(gradient, state, params)
        params = optax.apply_updates(params, updates)
        yield values_in(params)


def by_torch(make_optimizer, penalty=None, averaged=False):
    module = torch.nn.ParameterDict({name: torch.tensor(value) for name, value in START.items()})
    optimizer = make_optimizer(list(module.values()))
    blend = torch.optim.swa_utils.get_ema_multi_avg_fn(0.8)
    average = torch.optim.swa_utils.AveragedModel(module, multi_avg_fn=blend)
    for step, gradient in enumerate(GRADIENTS):
        optimizer.param_groups[0]["lr"] = rate_at(step)
        for name, tensor in module.items():
            tensor.grad = torch.tensor(gradient[name])
            if penalty:
                penalty(tensor).backward()
        optimizer.step()
        average.update_parameters(module)
        shown = average.module if averaged else module
        yield {name: tensor.detach().numpy().copy() for name, tensor in shown.items()}


def by_keras(make_optimizer):
    variables = {name: keras.Variable(value) for name, value in START.items()}
    optimizer = make_optimizer()
    for step, gradient in enumerate(GRADIENTS):
        optimizer.learning_rate = rate_at(step)
        optimizer.apply([gradient[name] for name in variables], list(variables.values()))
        yield {name: variable.numpy() for name, variable in variables.items()}


def by_schedule_free(**options):
    transform = optax.contrib.schedule_free_adamw(optax_rate, **options)
    params, state = START, transform.init(START)
    for gradient in GRADIENTS:
        updates, state = transform.update(gradient, state, params)
        params = optax.apply_updates(params, updates)
        yield optax.contrib.schedule_free_eval_params(state, params)


def by_soap(period, max_side=1024, beta1=0.95, beta2=0.95, weight_decay=0):
    """Algorithms 3 and 4 of arXiv:2409.11321, from the identity, with a ridge in the iteration."""

    def steps_of(name):
        w, m, v = START[name], 0, 0
        grams, bases = [0, 0], [np.eye(side) for side in w.shape]
        for t, gradient in enumerate(GRADIENTS, 1):
            g, (left, right) = gradient[name], bases
            m = beta1 * m + (1 - beta1) * g
            v = beta2 * v + (1 - beta2) * (left.T @ g @ right) ** 2
            rotated = left.T @ m @ right / (1 - beta1**t) / (np.sqrt(v / (1 - beta2**t)) + 1e-8)
            w = w - rate_at(t - 1) * (left @ rotated @ right.T + weight_decay * w)
            for side, product in enumerate((g @ g.T, g.T @ g)):
                gram = grams[side] = beta2 * grams[side] + (1 - beta2) * product
                if t % period == 0 and len(gram) <= max_side:
                    ridge = 1e-5 * np.trace(gram) * np.eye(len(gram))
                    bases[side] = np.linalg.qr((gram + ridge) @ bases[side]).Q
            yield w

    for values in zip(*map(steps_of, START), strict=True):
        yield dict(zip(START, values, strict=True))


def optax_rate(step):
    return jax.numpy.where(step < 6, 0.1, 0.03)


def further_rule_cases():
    free = {"type": "schedule_free_adamw"}
    yield free, by_schedule_free()
    yield (
        free | {"beta1": 0.7, "beta2": 0.9, "weight_decay": 0.2},
        by_schedule_free(b1=0.7, b2=0.9, weight_decay=0.2),
    )
    yield {"type": "ademamix"}, by_optax(optax.contrib.ademamix(optax_rate))
    yield (
        {"type": "ademamix", "beta3": 0.95, "alpha": 2, "weight_decay": 0.2},
        by_optax(optax.contrib.ademamix(optax_rate, b3=0.95, alpha=2, weight_decay=0.2)),
    )
    yield {"type": "adafactor"}, by_torch(torch.optim.Adafactor)
    factored = {"beta2_decay": -0.5, "weight_decay": 0.2}
    yield (
        {"type": "adafactor", "min_scale": 0.9, "clip": 1.05} | factored,
        by_torch(lambda p: torch.optim.Adafactor(p, eps=(None, 0.9), d=1.05, **factored)),
    )
    yield {"type": "prodigy"}, by_optax(optax.contrib.prodigy(optax_rate))
    yield (
        {"type": "prodigy", "initial_estimate": 0.1, "coefficient": 99, "safeguard_warmup": True},
        by_optax(
            optax.contrib.prodigy(
                optax_rate, estim_lr0=0.1, estim_lr_coef=99, safeguard_warmup=True
            )
        ),
    )
    yield {"type": "soap"}, by_soap(10)
    for soap in ({"period": 3, "beta2": 0.8, "weight_decay": 0.2}, {"period": 2, "max_side": 3}):
        yield {"type": "soap"} | soap, by_soap(**soap)
    yield {"type": "ftrl"}, by_keras(keras.optimizers.Ftrl)
    penalties = {"l1": 0.8, "l2": 0.3, "l2_shrinkage": 0.2}
    strengths = {f"{name}_regularization_strength": value for name, value in penalties.items()}
    yield (
        {"type": "ftrl", "beta": 0.5, "weight_decay": 0.2} | penalties,
        by_keras(lambda: keras.optimizers.Ftrl(beta=0.5, weight_decay=0.2, **strengths)),
    )


def recipe_cases():
    # PyTorch's Muon iterates in bfloat16; here it keeps float64, like everything else.
    torch.Tensor.bfloat16 = torch.Tensor.clone
    optim, sgd = torch.optim, {"type": "sgd"}
    for options in RULES:
        yield {"optimizer": options}, by_single_rule(options)
    yield {"optimizer": {"type": "momentum"}}, by_torch(lambda p: optim.SGD(p, momentum=0.9))
    yield (
        {"optimizer": {"type": "nesterov"}},
        by_torch(lambda p: optim.SGD(p, momentum=0.9, nesterov=True)),
    )
    yield {"optimizer": {"type": "muon", "weight_decay": 0.1}}, by_torch(optim.Muon)
    muon = {"nesterov": False, "momentum": 0.8, "ns_steps": 4, "weight_decay": 0}
    yield (
        {"optimizer": {"type": "muon", "match_adamw": True} | muon},
        by_torch(lambda p: optim.Muon(p, adjust_lr_fn="match_rms_adamw", **muon)),
    )
    yield (
        {"optimizer": {"type": "adam"}, "averaging": {"decay": 0.8}},
        by_torch(optim.Adam, averaged=True),
    )
    lookahead = optax.lookahead(optax.adam(optax_rate), 3, 0.4)
    yield (
        {"optimizer": {"type": "adam"}, "lookahead": {"period": 3, "alpha": 0.4}},
        by_optax(lookahead, optax.LookaheadParams.init_synced(START), lambda both: both.fast),
    )
    for options, steps in further_rule_cases():
        yield {"optimizer": options}, steps
    penalties = [
        (
            {"type": "elastic_net", "l1_ratio": 0.25},
            lambda w: 0.3 * (0.25 * w.abs().sum() + 0.75 * w.square().sum() / 2),
        ),
        ({"type": "group_lasso"}, lambda w: 0.3 * w.norm(dim=1).sum()),
        ({"type": "group_lasso", "groups": "columns"}, lambda w: 0.3 * w.norm(dim=0).sum()),
    ]
    for regularizer, penalty in penalties:
        recipe = {"optimizer": sgd, "regularizer": regularizer | {"coefficient": 0.3}}
        yield recipe, by_torch(optim.SGD, penalty)


def torch_factors(scheduler, *arguments, **options):
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1, momentum=0.9)
    schedule = scheduler(optimizer, *arguments, **options)
    for loss in LOSSES:
        yield optimizer.param_groups[0]["lr"]
        optimizer.step()
        schedule.step(*[loss] if scheduler is lr_scheduler.ReduceLROnPlateau else [])


def schedule_cases():
    from keras.optimizers import schedules

    length = len(LOSSES)
    yield (
        {"type": "step", "step_size": 6, "factor": 0.5},
        torch_factors(lr_scheduler.StepLR, 6, 0.5),
    )
    yield (
        {"type": "multistep", "milestones": [3, 9, 9]},
        torch_factors(lr_scheduler.MultiStepLR, [3, 9, 9]),
    )
    yield (
        {"type": "linear", "start_factor": 0.8, "end_factor": 0.1},
        torch_factors(lr_scheduler.LinearLR, 0.8, 0.1, length),
    )
    yield (
        {"type": "cosine", "end_factor": 0.1},
        torch_factors(lr_scheduler.CosineAnnealingLR, length, 0.1),
    )
    yield (
        {"type": "cosine_restarts", "period": 3, "period_mult": 2, "end_factor": 0.1},
        torch_factors(lr_scheduler.CosineAnnealingWarmRestarts, 3, 2, 0.1),
    )
    yield {"type": "one_cycle"}, torch_factors(lr_scheduler.OneCycleLR, 1, length)
    yield (
        {"type": "reduce_on_plateau", "patience": 1, "cooldown": 2, "min_factor": 0.005},
        torch_factors(lr_scheduler.ReduceLROnPlateau, patience=1, cooldown=2, min_lr=0.005),
    )
    decay = {"decay_steps": 4, "decay_rate": 0.5}
    functions = [
        ({"type": "exponential"} | decay, optax.exponential_decay(1, 4, 0.5)),
        ({"type": "inverse_time"} | decay, schedules.InverseTimeDecay(1.0, **decay)),
        (
            {"type": "inverse_time", "staircase": True} | decay,
            schedules.InverseTimeDecay(1.0, staircase=True, **decay),
        ),
        (
            {"type": "polynomial", "power": 2, "end_factor": 0.2},
            optax.polynomial_schedule(1, 0.2, 2, length),
        ),
        (
            {"type": "cosine_restarts", "period": 6, "peak_mult": 0.5, "end_factor": 0.1},
            schedules.CosineDecayRestarts(1.0, 6, t_mul=1.0, m_mul=0.5, alpha=0.1),
        ),
    ]
    for config, function in functions:
        yield config, map(function, range(length))


def flat(tensors):
    return {name: np.asarray(value).ravel().round(7).tolist() for name, value in tensors.items()}


def main():
    schedule = {"type": "multistep", "milestones": [6], "factor": 0.3}
    recipes = []
    for recipe, steps in recipe_cases():
        recipe["optimizer"] = recipe["optimizer"] | {"learning_rate": 0.1}
        recipes.append({"recipe": recipe | {"schedule": schedule}, "values": [*map(flat, steps)]})
    schedules = [
        {"schedule": config, "factors": [round(float(factor), 9) for factor in factors]}
        for config, factors in schedule_cases()
    ]
    inputs = {"shapes": SHAPES, "start": flat(START), "gradients": [*map(flat, GRADIENTS)]}
    sections = {"inputs": [inputs | {"losses": LOSSES}], "recipes": recipes, "schedules": schedules}
    text = ",\n".join(
        f'"{key}": [\n' + ",\n".join(map(json.dumps, rows)) + "]" for key, rows in sections.items()
    )
    (Path(__file__).parent / "steps.json").write_text("{" + text + "}\n")


if __name__ == "__main__":
    main()
