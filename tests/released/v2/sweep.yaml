data: {train: /dev/stdin, target: species, ignore: note}
model: {hidden: [4]}
train: {epochs: 2, batch_size: 16}
sweep:
  method: random
  trials: 2
  parameters:
    optimizer.learning_rate: {log_uniform: [0.01, 0.1]}
