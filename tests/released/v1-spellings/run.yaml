data: {train: /dev/stdin, target: y}
model: {hidden: [4]}
optimizer: {learning_rate: 0.02}
train: {epochs: 2, batch_size: 32}
