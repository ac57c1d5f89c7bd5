"""Write minimize.json: what the peers give for rules and layers that need a real loss.

    python minimize.py

Each case is a trainer config for rows.csv, with the tensors that it must end with.
"""

import json
from pathlib import Path

import jax
import numpy as np
import optax
import torch
from generate import LAYERS, loss_and_gradients
from safetensors.numpy import load_file
from sklearn.linear_model import LogisticRegression

FOLDER = Path(__file__).parent
TABLE = np.loadtxt(FOLDER / "rows.csv", delimiter=",", skiprows=1)
X, Y = TABLE[:, :-1], TABLE[:, -1].astype(np.int64)
START = {k: v.astype(np.float64) for k, v in load_file(FOLDER / "start.safetensors").items()}
DATA = {"train": "rows.csv", "target": "label", "validation": 0, "normalize": "none"}
MODEL = {"hidden": [9, 7], "activation": "tanh", "init_from": "start.safetensors"}


def batches(size, epochs):
    return [slice(first, first + size) for _ in range(epochs) for first in range(0, len(Y), size)]


def by_optax(transform, needs_loss=False):
    params, state = START, transform.init(START)
    for rows in batches(16, 3):

        def gradient(values, _=0, rows=rows):
            return loss_and_gradients(jax.tree.map(np.asarray, values), X[rows], Y[rows])[1]

        extras = {"grad_fn": gradient} if needs_loss else {}
        updates, state = transform.update(gradient(params), state, params, **extras)
        params = optax.apply_updates(params, updates)
    return params


def by_sam(inner, rho):
    uphill = optax.chain(optax.contrib.normalize(), optax.sgd(rho))
    return by_optax(optax.contrib.sam(inner, uphill, opaque_mode=True), needs_loss=True)


def torch_network(normed=()):
    network, layers = torch.nn.ModuleDict(), []
    for name in LAYERS:
        network[name] = torch.nn.Linear(*START[f"{name}.weight"].shape[::-1])
        layers.append(network[name])
        if name in normed:
            network[f"batch_norm{name[-1]}"] = torch.nn.BatchNorm1d(layers[-1].out_features)
            layers.append(network[f"batch_norm{name[-1]}"])
        layers.append(torch.nn.Tanh())
    network.double().load_state_dict({k: torch.tensor(v) for k, v in START.items()}, strict=False)
    return network, torch.nn.Sequential(*layers[:-1])


def torch_loss(forward, rows):
    return torch.nn.functional.cross_entropy(forward(torch.tensor(X[rows])), torch.tensor(Y[rows]))


def by_lbfgs(steps, rate, iterations, history, l2):
    network, forward = torch_network()
    limits = {"max_iter": iterations, "max_eval": 10**6, "history_size": history}
    optimizer = torch.optim.LBFGS(
        network.parameters(), rate, line_search_fn="strong_wolfe", **limits
    )

    def closure():
        optimizer.zero_grad()
        penalty = l2 / 2 * sum(w.square().sum() for w in network.parameters())
        loss = torch_loss(forward, slice(None)) + penalty
        loss.backward()
        return loss

    for _ in range(steps):
        optimizer.step(closure)
    return network.state_dict()


def by_batch_norm(size, replicas):
    """As under DistributedDataParallel: only the first replica's running statistics count."""
    network, forward = torch_network(normed=("dense1", "dense2"))
    optimizer = torch.optim.SGD(network.parameters(), 0.2)
    for batch in batches(size, 3):
        rows = np.arange(len(Y))[batch]
        optimizer.zero_grad()
        for replica in range(replicas):
            own = rows[len(rows) * replica // replicas : len(rows) * (replica + 1) // replicas]
            for layer in forward:
                layer.momentum = 0.1 if replica == 0 else 0
            forward.train(len(own) > 1)
            (torch_loss(forward, own) * len(own) / len(rows)).backward()
        optimizer.step()
    return {k: v for k, v in network.state_dict().items() if "tracked" not in k}


def by_logistic_regression(l2):
    fit = LogisticRegression(C=1 / (l2 * len(Y)), tol=1e-12, max_iter=10_000).fit(X, Y)
    return {"output.weight": fit.coef_, "output.bias": fit.intercept_}


def cases():
    steps = {"train": {"epochs": 3, "batch_size": 16, "shuffle": False}}
    sgd = {"optimizer": {"type": "sgd", "learning_rate": 0.2}}
    adam = {"optimizer": {"type": "adam", "learning_rate": 0.02, "epsilon": 0.01}}
    yield "sam_sgd", steps | sgd | {"sam": {}}, by_sam(optax.sgd(0.2), 0.05)
    yield "sam_adam", steps | adam | {"sam": {"rho": 0.3}}, by_sam(optax.adam(0.02, eps=0.01), 0.3)
    prodigy = {"type": "prodigy", "initial_estimate": 0.001, "epsilon": 0.01, "weight_decay": 0.1}
    peer = optax.contrib.prodigy(estim_lr0=0.001, eps=0.01, weight_decay=0.1)
    yield "prodigy", steps | {"optimizer": prodigy}, by_optax(peer)
    # Rates far from 1 make the line search lengthen and shorten its steps.
    for rate, epochs, iterations in ((1, 3, 4), (0.02, 6, 1), (30, 2, 4)):
        lbfgs = {"type": "lbfgs", "learning_rate": rate, "max_iterations": iterations, "history": 3}
        l2 = {"type": "l2", "coefficient": 0.05}
        config = {"optimizer": lbfgs, "regularizer": l2, "train": {"epochs": epochs}}
        yield f"lbfgs_{rate}", config, by_lbfgs(epochs, rate, iterations, 3, 0.05)
    logistic = {
        "model": {"hidden": []},
        "optimizer": {"type": "lbfgs", "change_tolerance": 0},
        "regularizer": {"type": "l2", "coefficient": 0.1},
        "params": [{"match": "*.bias", "decay_mult": 0}],
    }
    yield "logistic_regression", logistic, by_logistic_regression(0.1)
    normed = {"model": MODEL | {"batch_norm": True, "init_skip": ["batch_norm*"]}} | sgd
    # 103 rows in batches of 17 leave one.
    for size, workers in ((16, 1), (17, 1), (16, 2)):
        train = {"train": steps["train"] | {"batch_size": size, "workers": workers}}
        yield f"batch_norm_{size}_{workers}", normed | train, by_batch_norm(size, workers)


def main():
    lines = []
    for name, sections, tensors in cases():
        config = {"data": DATA | {"task": "classification"}, "model": MODEL} | sections
        weights = {k: np.asarray(v).ravel().round(8).tolist() for k, v in tensors.items()}
        lines.append(f"{json.dumps(name)}: {json.dumps({'config': config, 'weights': weights})}")
    (FOLDER / "minimize.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
