"""The encoding and the network that whole_job trains and torch_predict uses."""

from itertools import pairwise

import pandas as pd
import torch


def fit_encoding(table: pd.DataFrame) -> dict:
    numbers = table.select_dtypes("number")
    texts = table.drop(columns=numbers.columns)
    return {
        "mean": numbers.mean().to_dict(),
        "deviation": numbers.std().to_dict(),
        "categories": {name: list(texts[name].dropna().unique()) for name in texts},
    }


def encode(table: pd.DataFrame, encoding: dict) -> torch.Tensor:
    mean, deviation = pd.Series(encoding["mean"]), pd.Series(encoding["deviation"])
    columns = ((table[mean.index] - mean) / deviation).fillna(0)
    for name, categories in encoding["categories"].items():
        columns[name] = pd.Categorical(table[name], categories)
    return torch.tensor(pd.get_dummies(columns).to_numpy("float32")).contiguous()


def make_network(widths: list[int]) -> torch.nn.Module:
    layers = []
    for inputs, outputs in pairwise(widths):
        layers += [torch.nn.Linear(inputs, outputs), torch.nn.ReLU()]
    return torch.nn.Sequential(*layers[:-1])
