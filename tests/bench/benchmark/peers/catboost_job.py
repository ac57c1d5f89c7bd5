"""CatBoost at its defaults: `fit MODEL TABLE TARGET` or `predict MODEL TABLE OUT`."""

import sys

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
else:
    model.load_model(model_file)
    said = pd.DataFrame(model.predict_proba(table[model.feature_names_]), columns=model.classes_)
    said.assign(prediction=said.idxmax(axis=1)).to_csv(rest[0], index=False)
