# Which optimizer is best on the digits? Each is searched over its own rates, on the same splits:
#   trainer sweep --config configs/optimizers.yaml --out sweeps/optimizers
#   trainer compare sweeps/optimizers --by optimizer.type
data: {train: ../datasets/digits.csv, target: digit}
model: {hidden: [64]}
train: {epochs: 15}

sweep:
  trials: 15
  repeats: 6
  vary: [seed, split]
  parameters:
    optimizer:
      - {type: adamw, learning_rate: {log_uniform: [1e-3, 0.1]}}
      - {type: sgd, learning_rate: {log_uniform: [0.01, 1]}, momentum: {uniform: [0.5, 0.95]}}
      - {type: lion, learning_rate: {log_uniform: [1e-4, 0.01]}}
