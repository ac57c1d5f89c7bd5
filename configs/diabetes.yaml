# Regression with early stopping: 442 rows overfit quickly, so the run ends when the validation
# error stops falling, and the saved model is that of the best epoch.
data:
  train: ../datasets/diabetes.csv
  target: progression

model:
  hidden: [32, 32]
  activation: silu

optimizer: {type: sgd, learning_rate: 0.01, momentum: 0.9, nesterov: true}
regularizer: {type: l2, coefficient: 1e-3}

train:
  epochs: 200
  batch_size: 32
  early_stopping: {metric: validation_rmse, patience: 15}
