import json

from .. import micro
from ..bench import Bench
from ..markdown import figure, print_table, ratio, share
from ..processes import peer, run

TENSORS = {"tabular": "tabular's 6", "200x1024": "200 of 1,024", "16M": "one of 16M"}
# A step reads the weight, the gradient and two moments, and writes all but the gradient.
BYTES_PER_PARAMETER = 7 * 4


def optimizer(bench: Bench) -> None:
    """An AdamW step on one thread, in ns per parameter, without and with the scan for non-finite
    gradients. PyTorch's fused step has no scan. Only the largest outgrows the caches."""
    ours, theirs = bench.take_turns(
        lambda: micro.measure(bench, f"^adamw/({'|'.join(TENSORS)})/", "ns_per_parameter"),
        lambda: json.loads(run(peer("torch_step", 0.002 if bench.quick else 0.2))),
    )
    least = BYTES_PER_PARAMETER / micro.bandwidth(bench)[1] * 1e9

    def row(name: str) -> list[str]:
        plain, scanned = ours[f"adamw/{name}/scan:0"], ours[f"adamw/{name}/scan:1"]
        return [
            TENSORS[name],
            figure(theirs[name]),
            *(figure(plain), ratio(theirs[name], plain)),
            *(figure(scanned), ratio(theirs[name], scanned)),
            share(least, plain) if name == "16M" else "",
        ]

    header = ["Tensors", "PyTorch", "No scan", "Ratio", "With scan", "Ratio", "Of memory limit"]
    print_table(header, map(row, TENSORS))
