"""`TABLE`: prints the seconds that scikit-learn takes to fit an encoder like the trainer's.

Both weigh trigrams, words and word pairs by TF-IDF, and find eight principal directions. Both fit
a ridge regression to all rows, and again without each of five folds.
"""

import sys
import time

import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_union

table = pd.read_csv(sys.argv[1])
start = time.perf_counter()
terms = make_union(
    TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), min_df=5, max_features=4096),
    TfidfVectorizer(ngram_range=(1, 2), min_df=5, max_features=16_384),
).fit_transform(table["note"])
TruncatedSVD(8).fit(terms)
Ridge(3).fit(terms, table["y"])
cross_val_predict(Ridge(3), terms, table["y"], cv=5)
print(time.perf_counter() - start)
