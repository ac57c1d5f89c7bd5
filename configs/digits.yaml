# Settings for each parameter, and a schedule: handwritten digits of 8 x 8 pixels.
# `trainer --config configs/digits.yaml --dry-run` shows what each parameter ends up with.
data:
  train: ../datasets/digits.csv
  target: digit
  test: 0.15                        # scored once, with the saved model

model:
  hidden: [128, 64]
  activation: gelu
  dropout: 0.1
  init: he

optimizer: {type: adamw, learning_rate: 3e-3, weight_decay: 0.05}
schedule: {type: cosine, warmup_steps: 40}

params:
  - {match: "*.bias", lr_mult: 2, decay_mult: 0}

train:
  epochs: 30
  batch_size: 32
