"""Times the installed package beside default CatBoost: python_package.py TABLE TARGET."""

import subprocess
import sys
import timeit

import pandas as pd
from catboost import CatBoostClassifier

from descent import TabularClassifier


def best(work, number):
    return min(timeit.repeat(work, number=number)) / number


for statement in (
    "import descent",
    "from descent import load",
    "from descent import TabularClassifier",
    "import catboost",
):
    command = [sys.executable, "-c", statement]
    print(f"{statement}: {best(lambda it=command: subprocess.run(it, check=True), 1):.3f} s")

table = pd.read_csv(sys.argv[1])
targets = table.pop(sys.argv[2])
texts = list(table.select_dtypes(exclude="number"))
table[texts] = table[texts].fillna("missing")
ours = TabularClassifier(preset=None).fit(table, targets)
theirs = CatBoostClassifier(verbose=False, allow_writing_files=False, cat_features=texts)
theirs.fit(table, targets)
row = table.head(1)
for model in (ours, theirs):
    seconds = best(lambda it=model: it.predict_proba(row), 200)
    print(f"one row of a frame, {type(model).__name__}: {1e6 * seconds:.0f} µs")
