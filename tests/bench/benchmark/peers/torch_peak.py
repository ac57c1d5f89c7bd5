"""Prints the FLOP/s of a large float32 product on a GPU, without its tensor cores."""

import time

import torch

SIDE = 8192

left, right = torch.randn((2, SIDE, SIDE), device="cuda")
seconds = []
for _ in range(5):
    torch.cuda.synchronize()
    start = time.perf_counter()
    left @ right
    torch.cuda.synchronize()
    seconds.append(time.perf_counter() - start)
print(2 * SIDE**3 / min(seconds))
