"""WORKLOAD ROWS: prints the seconds of the best epoch on a GPU, replayed from CUDA graphs."""

import sys
import time

import torch

from ..workloads import EPOCHS, WORKLOADS
from .torch_model import make_network

WORKLOAD = WORKLOADS[sys.argv[1]]._replace(rows=int(sys.argv[2]))
# One graph holds several steps, so that launching costs next to nothing.
STEPS = min(16, WORKLOAD.rows // WORKLOAD.batch)


def main() -> None:
    # As in JAX, products may use the tensor cores at their lower precision.
    torch.set_float32_matmul_precision("high")
    inputs, labels = (torch.tensor(part, device="cuda") for part in WORKLOAD.make_data())
    network = make_network(list(WORKLOAD.widths)).cuda()
    optimizer = torch.optim.Adam(network.parameters(), fused=True, capturable=True)
    batches = torch.zeros((STEPS, WORKLOAD.batch), dtype=torch.long, device="cuda")

    def take_steps() -> None:
        for rows in batches:
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(network(inputs[rows]), labels[rows]).backward()
            optimizer.step()

    with torch.cuda.stream(torch.cuda.Stream()):
        take_steps()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        take_steps()

    seconds = []
    for _ in range(EPOCHS):
        start = time.perf_counter()
        for rows in torch.randperm(WORKLOAD.rows, device="cuda").view(-1, *batches.shape):
            batches.copy_(rows)
            graph.replay()
        torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    print(min(seconds[1:]))


main()
