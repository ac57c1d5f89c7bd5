"""Orders candidates greedily by what they gain for their time."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import geometric_mean

import numpy as np

from .records import Record

Members = tuple[int, ...]

# One table on which some member is far ahead must not choose all the others.
LOWEST_RATIO = 0.8


def error_of(predictions: np.ndarray, truth: np.ndarray) -> float:
    """The RMSE or the log loss. For two classes, the geometric mean of that and of 1 - ROC AUC."""
    if truth.shape[1] == 1:
        return math.sqrt(np.mean((predictions - truth) ** 2))
    log_loss = -np.log(np.maximum(predictions[truth == 1], 1e-15)).mean()
    if truth.shape[1] > 2:
        return float(log_loss)
    is_second = truth[np.argsort(predictions[:, 1]), 1] == 1
    wrong_pairs = np.cumsum(is_second)[~is_second].mean() / is_second.sum()
    return math.sqrt(log_loss * wrong_pairs)


def greedy_weights(products: np.ndarray) -> np.ndarray:
    """Forward selection with replacement, by the squared error. `products` are the sums of the
    products of each two members' errors."""
    counts = np.zeros(len(products))
    for _ in range(min(max(3 * len(products), 12), 24)):
        counts[np.argmin(2 * products @ counts + products.diagonal())] += 1
    return counts / counts.sum()


class Ensembles:
    """The errors of ensembles on one table. Each third of the rows is predicted with the weights
    that the other rows choose, so a member that only fits their noise gains nothing."""

    def __init__(self, records: Sequence[Record]):
        self.seconds = np.array([record.seconds for record in records])
        thirds = [slice(third, None, 3) for third in range(3)]
        self.truth = np.concatenate([records[0].truth[third] for third in thirds])
        self.predictions = [np.stack([it.predictions[third] for it in records]) for third in thirds]
        errors = [
            (own - records[0].truth[third]).reshape(len(records), -1).astype(float)
            for own, third in zip(self.predictions, thirds, strict=True)
        ]
        products = [own @ own.T for own in errors]
        self.products = [sum(products) - own for own in products]
        self.error = cache(self._error)

    def ratio(self, members: Members) -> float:
        """To the error of the first candidate alone."""
        return self.error(tuple(sorted(members))) / self.error((0,))

    def _error(self, members: Members) -> float:
        blended = [
            np.tensordot(greedy_weights(products[np.ix_(members, members)]), own[list(members)], 1)
            for own, products in zip(self.predictions, self.products, strict=True)
        ]
        return error_of(np.concatenate(blended), self.truth)


def mean_ratio(tables: Sequence[Ensembles], members: Members) -> float:
    return geometric_mean(max(table.ratio(members), LOWEST_RATIO) for table in tables)


def costs_on(tables: Sequence[Ensembles]) -> np.ndarray:
    """Each candidate's time on all of them, relative to the first's."""
    seconds = sum(table.seconds for table in tables)
    return seconds / seconds[0]


def choose(tables: Sequence[Ensembles], budget: float) -> Members:
    """The list begins with the first candidate, which is the presets' own settings."""
    costs = costs_on(tables)
    chosen: Members = (0,)
    while True:
        spent = costs[list(chosen)].sum()
        before = mean_ratio(tables, chosen)
        # Errors fall with the logarithm of the time, so a cost counts by how it multiplies that.
        gains = {
            candidate: math.log(before / mean_ratio(tables, (*chosen, candidate)))
            / math.log1p(cost / spent)
            for candidate, cost in enumerate(costs)
            if candidate not in chosen and spent + cost <= budget
        }
        if not gains or max(gains.values()) <= 0:
            return chosen
        chosen = (*chosen, max(gains, key=gains.__getitem__))


def head_of(members: Members, costs: np.ndarray, budget: float) -> Members:
    return members[: max(1, int(np.sum(np.cumsum(costs[list(members)]) <= budget)))]


def held_out_ratios(tables: Sequence[Ensembles], budgets: Sequence[float]) -> list[float]:
    """For each budget, the mean ratio of lists on the fifth of the tables that had no say in
    them."""
    ratios = np.empty((len(budgets), len(tables)))
    for fifth in range(5):
        others = [table for place, table in enumerate(tables) if place % 5 != fifth]
        members = choose(others, max(budgets))
        for row, budget in enumerate(budgets):
            head = head_of(members, costs_on(others), budget)
            ratios[row, fifth::5] = [mean_ratio([table], head) for table in tables[fifth::5]]
    return [geometric_mean(row) for row in ratios]
