"""Training throughput of the real trainer binary beside JAX's, on the same work.

    python tests/bench/throughput.py [--threads 1] [--rounds 3]

The two take turns. Each figure is the median over the rounds of a round's best epoch.
"""

import argparse
import csv
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from time_peers import WORKLOADS, make_data

HERE = Path(__file__).parent
TRAINER = HERE.parents[1] / "build" / "trainer"


def write_config(folder: Path, workload: str) -> Path:
    widths, batch, rows = WORKLOADS[workload]
    inputs, labels = make_data(widths, rows)
    header = ",".join([*(f"x{i}" for i in range(widths[0])), "label"])
    np.savetxt(folder / "rows.csv", np.c_[inputs, labels], "%.5g", ",", header=header, comments="")
    config = {
        "data": {"train": "rows.csv", "target": "label", "validation": 0},
        "model": {"hidden": widths[1:-1]},
        "train": {"epochs": 4, "batch_size": batch},
    }
    (folder / "run.yaml").write_text(json.dumps(config))
    return folder / "run.yaml"


def trainer_rate(config: Path, workload: str, threads: int) -> float:
    out = config.parent / "out"
    options = ["--out", str(out), "--overwrite", "--quiet", "--set", f"train.threads={threads}"]
    subprocess.run([str(TRAINER), "--config", str(config), *options], check=True)
    with (out / "metrics.csv").open() as metrics:
        seconds = [float(row["seconds"]) for row in csv.DictReader(metrics)]
    return WORKLOADS[workload][2] / min(seconds[1:])


def jax_rate(workload: str, threads: int) -> float:
    options = ["--peer", "jax", "--workload", workload, "--threads", str(threads)]
    output = subprocess.check_output([sys.executable, str(HERE / "time_peers.py"), *options])
    return float(json.loads(output)["rows_per_s"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    for workload in WORKLOADS:
        ours, theirs = [], []
        with tempfile.TemporaryDirectory() as folder:
            config = write_config(Path(folder), workload)
            for _ in range(args.rounds):
                ours.append(trainer_rate(config, workload, args.threads))
                theirs.append(jax_rate(workload, args.threads))
        our, their = statistics.median(ours), statistics.median(theirs)
        print(f"{workload:8} trainer {our:9,.0f}  JAX {their:9,.0f} rows/s  {our / their:.2f}x")


if __name__ == "__main__":
    main()
