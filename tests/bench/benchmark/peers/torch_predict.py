"""MODEL TABLE OUT: writes what `trainer predict` writes, from a model that whole_job saved."""

import sys
from pathlib import Path

import pandas as pd
import torch

from .torch_model import encode, make_network


@torch.inference_mode()
def main(model_path: str, table_path: str, out_path: str) -> None:
    torch.set_flush_denormal(True)
    model = torch.load(model_path)
    network = make_network(model["widths"])
    network.load_state_dict(model["weights"])
    classes = pd.Index(model["classes"])
    with Path(out_path).open("w") as out:
        # Chunks and batches are both faster and smaller than the whole table at once.
        for chunk in pd.read_csv(table_path, chunksize=65_536):
            batches = encode(chunk, model["encoding"]).split(2048)
            probabilities = torch.cat([network(batch) for batch in batches]).softmax(1).numpy()
            result = pd.DataFrame(probabilities, columns="probability_" + classes)
            result.insert(0, "prediction", classes[probabilities.argmax(1)])
            result.to_csv(out, header=out.tell() == 0, index=False)


main(*sys.argv[1:])
