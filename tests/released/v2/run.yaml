data:
  train: /dev/stdin
  target: species
  rename: {species: {Chinstrap: Other, Gentoo: Other}}
  positive: Adelie
  columns: {note: text}
  text_components: 2
  normalize: quantile_linear
model:
  hidden: [4]
  batch_norm: true
  number_embedding: {type: periodic, frequencies: 2, width: 2}
# A bias before batch_norm has only rounding for a gradient, which a small epsilon would magnify.
optimizer: {type: adamw, learning_rate: 0.02, weight_decay: 0.01, epsilon: 1e-3}
schedule: {type: cosine, total_steps: 16}
train: {epochs: 2, batch_size: 16, folds: 2}
ensemble:
  selection: mean
  members:
    - {}
    - model: {hidden: [{width: 4, activation: tanh}, {width: 3, batch_norm: false}], number_embedding: none, heads: 2}
      optimizer: {type: schedule_free_adamw}
calibration: temperature
decision: {min_recall: 0.95}
