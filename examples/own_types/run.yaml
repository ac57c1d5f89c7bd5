data: {train: ../../datasets/diabetes.csv, target: progression}
model:
  hidden: [16, {type: snake, width: 16, frequency: 2, activation: linear}]
loss: {type: log_cosh, sharpness: 2}
optimizer: {type: sign_descent, learning_rate: 0.003}
train:
  epochs: 30
  early_stopping: {metric: validation_within_20, patience: 30}
expect:
  validation_within_20: {min: 0.3}
