data: {train: /dev/stdin, target: y, group: who, weight: w, test: 0.1}
model: {hidden: [4]}
optimizer: {learning_rate: 0.01}
train: {epochs: 2, folds: 2, batch_size: 16}
