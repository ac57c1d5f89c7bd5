# The recipe of pytorch.py. From the same first weights, it ends with the same weights.
data:
  train: ../../datasets/digits.csv
  target: digit
  normalize: none                   # The script takes the pixels as they are.
  validation: 0                     # The script trains on all rows, and keeps its last weights.

model:
  hidden: [32]                      # nn.Linear(61, 32), nn.ReLU(), nn.Linear(32, 10)
  activation: relu

loss: {type: cross_entropy, label_smoothing: 0.1}    # nn.CrossEntropyLoss(label_smoothing=0.1)
optimizer: {type: adamw, learning_rate: 0.003}       # AdamW(lr=0.003), which decays by 0.01
schedule: {type: step, step_size: 7 epochs, factor: 0.1}    # StepLR(optimizer, 7), once an epoch
constraint: {type: clip_global_norm, threshold: 1}   # clip_grad_norm_(model.parameters(), 1)

train:
  epochs: 20
  batch_size: 64
  shuffle: false                    # DataLoader does not shuffle unless asked to.
