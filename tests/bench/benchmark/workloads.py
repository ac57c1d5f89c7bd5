"""Made-up classification work, the same for the trainer and for its peers."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

# The first epoch warms up and compiles; the best of the others counts.
EPOCHS = 4


class Workload(NamedTuple):
    widths: tuple[int, ...]
    batch: int
    rows: int = 32_768

    @property
    def shape(self) -> str:
        return "-".join(map(str, self.widths))

    @property
    def parameters(self) -> int:
        return sum((inputs + 1) * outputs for inputs, outputs in pairwise(self.widths))

    @property
    def flops_per_row(self) -> int:
        """Three products a layer, but the data needs no gradient."""
        weights = [inputs * outputs for inputs, outputs in pairwise(self.widths)]
        return 2 * (3 * sum(weights) - weights[0])

    def make_data(self) -> tuple[np.ndarray, np.ndarray]:
        random = np.random.default_rng(0)
        inputs = random.standard_normal((self.rows, self.widths[0]), dtype=np.float32)
        teacher = random.standard_normal((self.widths[0], self.widths[-1]), dtype=np.float32)
        return inputs, (inputs @ teacher).argmax(axis=1)


WORKLOADS = {
    "tiny": Workload((16, 64, 64, 4), 32),
    "tabular": Workload((108, 256, 256, 2), 256),
    "wide": Workload((784, 256, 128, 10), 128),
}
