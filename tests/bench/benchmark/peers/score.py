"""Fits one peer at its defaults, and prints its test score and the seconds of fitting as JSON."""

import argparse
import json
import time
from pathlib import Path

import catboost
import pandas as pd
import xgboost
from sklearn import compose, impute, metrics, neural_network, pipeline, preprocessing


def make_mlp(classify: bool, texts: list[str]):
    numbers = pipeline.make_pipeline(impute.SimpleImputer(), preprocessing.StandardScaler())
    one_hot = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    encoder = compose.make_column_transformer((one_hot, texts), remainder=numbers)
    kind = neural_network.MLPClassifier if classify else neural_network.MLPRegressor
    network = kind(hidden_layer_sizes=(256, 256), early_stopping=True, random_state=0)
    model = pipeline.make_pipeline(encoder, network)
    scaler = preprocessing.StandardScaler()
    return model if classify else compose.TransformedTargetRegressor(model, transformer=scaler)


def make_xgboost(classify: bool, _texts: list[str]):
    kind = xgboost.XGBClassifier if classify else xgboost.XGBRegressor
    return kind(enable_categorical=True)


def make_catboost(classify: bool, texts: list[str]):
    kind = catboost.CatBoostClassifier if classify else catboost.CatBoostRegressor
    return kind(cat_features=texts, verbose=False, allow_writing_files=False)


MAKERS = {"mlp": make_mlp, "xgboost": make_xgboost, "catboost": make_catboost}
SCORES = {"accuracy": metrics.accuracy_score, "rmse": metrics.root_mean_squared_error}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=MAKERS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("target")
    parser.add_argument("metric", choices=SCORES)
    parser.add_argument("--rows", type=int, help="read only so many rows of each file")
    args = parser.parse_args()
    classify = args.metric == "accuracy"

    train, test = (
        pd.read_csv(args.folder / name, nrows=args.rows).dropna(subset=args.target)
        for name in ("train.csv", "test.csv")
    )
    inputs, rows = pd.concat([train, test[train.columns]], ignore_index=True), len(train)
    column = inputs.pop(args.target)
    targets = pd.factorize(column)[0] if classify else column.to_numpy()
    texts = list(inputs.select_dtypes(exclude="number"))
    for name in texts:
        inputs[name] = inputs[name].astype(object).fillna("missing").astype(str).astype("category")

    model = MAKERS[args.peer](classify, texts)
    start = time.perf_counter()
    model.fit(inputs[:rows], targets[:rows])
    seconds = time.perf_counter() - start
    score = SCORES[args.metric](targets[rows:], model.predict(inputs[rows:]).ravel())
    print(json.dumps({"score": score, "seconds": seconds}))


main()
