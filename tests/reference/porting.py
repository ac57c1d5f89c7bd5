"""Writes the weights that configs/porting/pytorch.py starts and ends with."""

import runpy
from pathlib import Path

import torch
from safetensors.torch import save_file

HERE = Path(__file__).resolve().parent
script = runpy.run_path(str(HERE.parents[1] / "configs/porting/pytorch.py"))
torch.manual_seed(0)
model = script["make_model"]()
save_file(model.state_dict(), HERE / "porting-start.safetensors")
script["train"](model)
save_file(model.state_dict(), HERE / "porting-end.safetensors")
