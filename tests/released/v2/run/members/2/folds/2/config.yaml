# Every setting of this run, resolved by trainer.
seed: 245927413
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
  group_duplicates: true
  id: null
  weight: null
  weighted_metrics: true
  class_weights: none
  positive: Adelie
  target_transform: none
  keep_nonnegative: false
  ignore: []
  categorical: []
  numeric: []
  normalize: quantile_linear
  min_category_rows: auto
  max_categories: 100000
  detect_text: false
  text_components: 2
  text_target_encoding: true
  columns:
    note:
      type: text
      missing: []
      invalid: error
  missing: []
  rename:
    species:
      Chinstrap: Other
      Gentoo: Other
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
  hidden:
    - width: 4
      activation: tanh
    - width: 3
      batch_norm: false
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
  batch_norm: true
  residual: false
  learned_slope: false
  heads: 2
  extrapolate: false
  init_from: null
  init_skip: []
  fresh_encoders: false
loss:
  type: cross_entropy
  label_smoothing: 0.0
optimizer:
  type: schedule_free_adamw
  learning_rate: 0.02
  weight_decay: 0.01
  beta1: 0.9
  beta2: 0.999
  epsilon: 0.001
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
  fold: 2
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
