# The strong recipe: embeddings, averaged weights and an ensemble of folds, sized to the table.
# `--dry-run --json` shows all that it stands for, and any key in this file overrides it.
preset: tabular

data:
  train: ../datasets/diabetes.csv
  target: progression
  test: 0.2                         # scores the ensemble, once, at the end
