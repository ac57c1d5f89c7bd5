# Every setting of this run, resolved by trainer.
seed: 0
data:
  train: /dev/stdin
  validation: 0.0
  test: 0.1
  labels:
    train: []
    validation: []
    test: []
  split: auto
  split_seed: 0
  group: who
  time: null
  target: y
  task: regression
  group_duplicates: true
  id: null
  weight: w
  weighted_metrics: true
  class_weights: none
  positive: null
  target_transform: none
  keep_nonnegative: false
  ignore: []
  categorical: []
  numeric: []
  normalize: standard
  min_category_rows: auto
  max_categories: 100000
  detect_text: false
  text_components: 8
  text_target_encoding: true
  columns: {}
  missing: []
  rename: {}
  decimal: auto
  date_order: auto
  inference: full
  format: auto
  separator: auto
  header: auto
  skip_rows: auto
  encoding: auto
  escape: auto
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
  batch_norm: false
  residual: false
  learned_slope: false
  heads: 1
  extrapolate: false
  init_from: null
  init_skip: []
  fresh_encoders: false
loss:
  type: squared
optimizer:
  type: adam
  learning_rate: 0.01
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
sam: null
train:
  epochs: 2
  batch_size: 16
  accumulate: 1
  shuffle: true
  threads: auto
  workers: 1
  early_stopping: null
  folds: 2
  fold: 1
  refit: false
  time_limit: null
ensemble: null
calibration: none
decision: null
checkpoint:
  every_steps: null
  every_seconds: null
  keep: 3
expect: {}
