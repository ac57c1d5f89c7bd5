import shutil
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ..bench import Bench, MissingError
from ..markdown import figure, print_table, ratio, share
from ..processes import CORES, peer, run
from ..trainer import Job, workload_job
from ..workloads import WORKLOADS


def need_gpu() -> None:
    if not shutil.which("nvidia-smi"):
        raise MissingError("an NVIDIA GPU, and PEERS_PYTHON set to a Python whose peers use it")


def gpu_steps(bench: Bench) -> None:
    """Microseconds for a step in the best epoch after the first, with Adam and a shuffle. PyTorch
    replays CUDA graphs, and JAX compiles the whole epoch. Both use TF32 products, and the trainer
    full float32. The peak is that of a large float32 product on the same card."""
    need_gpu()
    peak = float(run(peer("torch_peak")))
    print_table(
        [
            "Workload",
            "trainer",
            "PyTorch",
            "JAX",
            "Over the faster",
            f"Of {peak / 1e12:.0f} TFLOP/s",
        ],
        (step_row(bench, name, peak) for name in WORKLOADS),
    )


def step_row(bench: Bench, name: str, peak: float) -> list:
    rows = bench.sized(WORKLOADS[name].rows)
    workload = WORKLOADS[name]._replace(rows=rows)
    job = workload_job(bench.scratch, workload)
    ours, *theirs = bench.take_turns(
        lambda: job.best_epoch("train.device=cuda"),
        lambda: float(run(peer("torch_graph_epoch", name, rows))),
        lambda: float(run(peer("jax_epoch", name, rows))),
    )
    return [
        f"{name}: {workload.shape}, batch {workload.batch}",
        *(figure(seconds * 1e6 * workload.batch / rows) for seconds in (ours, *theirs)),
        ratio(min(theirs), ours),
        share(rows * workload.flops_per_row / ours, peak),
    ]


def write_large_table(path: Path, rows: int) -> None:
    """24 numbers and 4 categorical columns, with bends and interactions behind two classes."""
    random = np.random.default_rng(0)
    numbers = random.standard_normal((24, rows))
    columns = {f"number{i}": column.round(4) for i, column in enumerate(numbers)}
    score = (
        np.cos(2 * numbers[:3]).sum(axis=0) + numbers[3] * numbers[4] + numbers[5:9].mean(axis=0)
    )
    for i, kinds in enumerate((4, 40, 400, 4000)):
        codes = random.integers(kinds, size=rows)
        score += random.normal(0, 0.5, kinds)[codes] * (1 + numbers[9 + i] / 2)
        columns[f"kind{i}"] = np.array([f"k{code}" for code in range(kinds)])[codes]
    columns["label"] = np.where(score > random.logistic(size=rows), "yes", "no")
    pyarrow.csv.write_csv(pa.table(columns), path)


def gpu_preset(bench: Bench) -> None:
    """`preset: tabular_best` on a made-up table of a million rows, from start to exit."""
    need_gpu()
    folder = bench.scratch / "million"
    folder.mkdir()
    write_large_table(folder / "rows.csv", bench.sized(1_000_000))
    job = Job(folder, {"preset": "tabular_best", "data": {"train": "rows.csv", "target": "label"}})

    def on(device: str) -> dict:
        start = time.perf_counter()
        run(job.fresh_command([f"train.device={device}"]))
        return {"seconds": time.perf_counter() - start, "loss": job.summary()["validation_loss"]}

    gpu, cpu = bench.take_turns(lambda: on("cuda"), lambda: on("cpu"))
    print_table(
        ["Device", "Seconds", "Over the CPU", "Validation loss"],
        (
            [
                name,
                figure(own["seconds"]),
                ratio(cpu["seconds"], own["seconds"]),
                f"{own['loss']:.4f}",
            ]
            for name, own in (("GPU", gpu), (f"{len(CORES)} cores", cpu))
        ),
    )
