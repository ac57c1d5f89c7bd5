# Every setting of this run, resolved by trainer.
seed: 0
data:
  train: /dev/stdin
  validation: 0.2
  test: 0.0
  labels:
    train: []
    validation: []
    test: []
  split: auto
  split_seed: 0
  group: null
  time: null
  target: y
  task: regression
  weight: null
  class_weights: none
  ignore: []
  categorical: []
  numeric: []
  normalize: standard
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
  hidden: [4]
  activation: relu
  dropout: 0.0
  init:
    type: xavier
    distribution: uniform
    gain: 1.0
  number_embedding:
    type: none
  category_embedding: null
  input_scale: false
  layer_norm: false
  residual: false
  learned_slope: false
  heads: 1
  init_from: null
  init_skip: []
loss:
  type: squared
optimizer:
  type: adam
  learning_rate: 0.02
  weight_decay: 0.0
  beta1: 0.9
  beta2: 0.999
  epsilon: 1.0e-08
  amsgrad: false
  epsilon_hat: false
schedule:
  type: constant
  warmup_steps: 0
  total_steps: null
regularizer:
  type: none
constraint: []
params: []
momentum_schedule: null
lookahead: null
averaging: null
train:
  epochs: 2
  batch_size: 32
  accumulate: 1
  shuffle: true
  threads: auto
  workers: 1
  early_stopping: null
  folds: null
checkpoint:
  every_steps: null
  every_seconds: null
  keep: 3
expect: {}
