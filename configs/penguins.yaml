# Classification: a penguin's species from its measurements. The table has text columns and missing
# cells; neither needs a setting.
data:
  train: ../datasets/penguins.csv   # relative to this file
  target: species
  validation: 0.2                   # a fifth of each species is held out

model:
  hidden: [32]

optimizer: {type: adam, learning_rate: 0.01}

train:
  epochs: 20
  batch_size: 32
