"""An ordinary PyTorch training script. pytorch.yaml is the same recipe as a config."""

from collections import OrderedDict
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset


def load_digits() -> TensorDataset:
    table = np.loadtxt(Path(__file__).parents[2] / "datasets/digits.csv", delimiter=",", skiprows=1)
    pixels, digits = table[:, :-1], table[:, -1]
    pixels = pixels[:, pixels.std(axis=0) > 0]
    return TensorDataset(torch.tensor(pixels, dtype=torch.float32), torch.tensor(digits).long())


def make_model() -> nn.Module:
    layers = {"dense1": nn.Linear(61, 32), "relu": nn.ReLU(), "output": nn.Linear(32, 10)}
    return nn.Sequential(OrderedDict(layers))


def train(model: nn.Module) -> None:
    loader = DataLoader(load_digits(), batch_size=64)
    loss = nn.CrossEntropyLoss(label_smoothing=0.1)
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.003)
    scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 7)
    for _ in range(20):
        for pixels, digits in loader:
            optimizer.zero_grad()
            loss(model(pixels), digits).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimizer.step()
        scheduler.step()


if __name__ == "__main__":
    train(make_model())
