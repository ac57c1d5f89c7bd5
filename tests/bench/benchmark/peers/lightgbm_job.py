"""`TRAIN TEST`: fits 500 trees to the column y. Prints the seconds to read and fit, and the test
rows' log loss."""

import sys
import time

import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.metrics import log_loss

test = pd.read_csv(sys.argv[2])
kinds = dict.fromkeys(test.select_dtypes(exclude="number"), "category")
start = time.perf_counter()
train = pd.read_csv(sys.argv[1], engine="pyarrow").astype(kinds)
model = LGBMClassifier(n_estimators=500, verbose=-1).fit(train.drop(columns="y"), train["y"])
seconds = time.perf_counter() - start
print(seconds, log_loss(test["y"], model.predict_proba(test.drop(columns="y").astype(kinds))))
