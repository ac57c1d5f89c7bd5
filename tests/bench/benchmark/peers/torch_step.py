"""SECONDS: prints the mean ns per parameter of fused AdamW steps on one thread, as JSON."""

import json
import sys
import time

import torch

# As in micro/optimizer_steps.cpp.
SHAPES = {
    "tabular": [(256, 108), (256,), (256, 256), (256,), (2, 256), (2,)],
    "200x1024": [(1024,)] * 200,
    "16M": [(4096, 4096)],
}


def ns_per_parameter(shapes: list[tuple[int, ...]], seconds: float) -> float:
    tensors = [torch.rand(shape, requires_grad=True) for shape in shapes]
    for tensor in tensors:
        tensor.grad = torch.rand_like(tensor)
    optimizer = torch.optim.AdamW(tensors, weight_decay=0.01, fused=True)
    optimizer.step()
    steps, elapsed, start = 0, 0.0, time.perf_counter()
    while elapsed < seconds:
        optimizer.step()
        steps, elapsed = steps + 1, time.perf_counter() - start
    return elapsed * 1e9 / steps / sum(tensor.numel() for tensor in tensors)


torch.set_num_threads(1)
torch.set_flush_denormal(True)
least = float(sys.argv[1])
print(json.dumps({name: ns_per_parameter(shapes, least) for name, shapes in SHAPES.items()}))
