# Every setting of this run, resolved by trainer.
seed: 0
data:
  train: /dev/stdin
  validation: 0.0
  test: 0.0
  labels:
    train: []
    validation: []
    test: []
  split: auto
  split_seed: 0
  group: null
  time: null
  target: species
  task: classification
  weight: null
  class_weights: none
  ignore: []
  categorical: []
  numeric: []
  normalize: quantile
  min_category_rows: auto
  max_categories: 1000
  missing: []
  rename: {}
  decimal: auto
  date_order: auto
  format: auto
  separator: auto
  header: auto
  skip_rows: auto
  encoding: auto
  features: auto
  cache: false
model:
  hidden: [6, 6]
  activation: gelu
  dropout: 0.1
  init:
    type: xavier
    distribution: uniform
    gain: 1.0
  number_embedding:
    type: piecewise_linear
    bins: 3
    width: 2
  category_embedding:
    width: 2
    min_categories: 3
  input_scale: true
  layer_norm: true
  residual: true
  learned_slope: true
  init_from: null
  init_skip: []
loss:
  type: cross_entropy
  label_smoothing: 0.0
optimizer:
  type: adamw
  learning_rate: 0.02
  weight_decay: 0.01
  beta1: 0.9
  beta2: 0.999
  epsilon: 1.0e-08
  amsgrad: false
  epsilon_hat: false
schedule:
  type: cosine
  end_factor: 0.0
  warmup_steps: 0
  total_steps: 16
regularizer:
  type: none
constraint: []
params: []
momentum_schedule: null
lookahead: null
averaging:
  decay: 0.5
  warmup: false
train:
  epochs: 2
  batch_size: 16
  accumulate: 1
  shuffle: true
  threads: auto
  workers: 1
  early_stopping: null
  folds: 2
checkpoint:
  every_steps: null
  every_seconds: null
  keep: 3
expect: {}
