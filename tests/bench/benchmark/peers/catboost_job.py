"""CatBoost at its defaults: `fit MODEL TABLE TARGET`, `predict MODEL TABLE OUT`, or
`row MODEL TABLE`, which prints the seconds for one row as a list and as a frame."""

import sys
import timeit

import pandas as pd
from catboost import CatBoostClassifier

verb, model_file, table_file, *rest = sys.argv[1:]
table = pd.read_csv(table_file)
texts = list(table.select_dtypes(exclude="number"))
table[texts] = table[texts].fillna("missing")
model = CatBoostClassifier(verbose=False, allow_writing_files=False)

if verb == "fit":
    targets = table.pop(rest[0])
    model.fit(table, targets, cat_features=[name for name in texts if name != rest[0]])
    model.save_model(model_file)
elif verb == "predict":
    model.load_model(model_file)
    said = pd.DataFrame(model.predict_proba(table[model.feature_names_]), columns=model.classes_)
    said.assign(prediction=said.idxmax(axis=1)).to_csv(rest[0], index=False)
else:
    model.load_model(model_file)
    frame = table[model.feature_names_].head(1)
    for row in (frame.iloc[0].tolist(), frame):
        print(min(timeit.repeat(lambda row=row: model.predict_proba(row), number=200)) / 200)
