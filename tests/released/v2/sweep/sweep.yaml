# This sweep's settings, saved by trainer.
# Its data: 86 rows, hash 9487a5a711539b53.
data:
  train: /dev/stdin
  target: species
  ignore: note
model:
  hidden: [4]
train:
  epochs: 2
  batch_size: 16
seed: 0
sweep:
  method: random
  trials: 2
  metric: validation_loss
  parameters:
    optimizer.learning_rate:
      log_uniform: [0.01, 0.1]
  repeats: 1
  with_replacement: false
  generation: 4
  halving: null
