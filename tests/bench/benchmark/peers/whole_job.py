"""The script that a user would write instead of a config: read a table, train, validate, save.

With --trials it is a random search over the learning rate.
"""

import argparse

import pandas as pd
import torch

from .torch_model import encode, fit_encoding, make_network


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("table", "target", "model"):
        parser.add_argument(name)
    for name in ("--batch", "--epochs", "--trials"):
        parser.add_argument(name, type=int, required=True)
    parser.add_argument("--hidden", type=int, nargs="+", required=True)
    return parser.parse_args()


def fit(network, inputs, labels, rate: float, args: argparse.Namespace) -> float:
    """Returns the best validation accuracy."""
    optimizer = torch.optim.Adam(network.parameters(), lr=rate, fused=True)
    validation, train = torch.randperm(len(inputs)).tensor_split([len(inputs) // 5])
    best = 0.0
    for _ in range(args.epochs):
        for rows in train[torch.randperm(len(train))].split(args.batch):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(network(inputs[rows]), labels[rows]).backward()
            optimizer.step()
        with torch.no_grad():
            right = network(inputs[validation]).argmax(1) == labels[validation]
        best = max(best, right.float().mean().item())
    return best


def main() -> None:
    args = parse_arguments()
    torch.set_flush_denormal(True)
    table = pd.read_csv(args.table)
    codes, classes = pd.factorize(table.pop(args.target))
    encoding = fit_encoding(table)
    inputs, labels = encode(table, encoding), torch.tensor(codes)
    widths = [inputs.shape[1], *args.hidden, len(classes)]
    about = {"encoding": encoding, "widths": widths, "classes": list(classes)}

    def train_and_save(rate: float) -> float:
        network = make_network(widths)
        accuracy = fit(network, inputs, labels, rate, args)
        torch.save(about | {"weights": network.state_dict()}, args.model)
        return accuracy

    if not args.trials:
        print(train_and_save(1e-3))
        return

    import optuna  # Here, so that a plain job does not pay for the import.

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.RandomSampler(0))
    study.optimize(
        lambda trial: train_and_save(trial.suggest_float("rate", 1e-4, 1e-1, log=True)), args.trials
    )
    print(study.best_value)


main()
