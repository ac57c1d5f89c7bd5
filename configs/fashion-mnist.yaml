# Images in gzipped IDX files, with their labels in files of their own: Zalando's Fashion-MNIST,
# 70,000 pictures of clothes of 28 x 28 pixels. `apt-get install dataset-fashion-mnist` provides it.
# One run scored an accuracy of 0.907 on the validation images and 0.899 on the test images.
data:
  train: /usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz
  test: /usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz
  labels:                           # these become the column `label`
    train: /usr/share/datasets/fashion-mnist/train-labels-idx1-ubyte.gz
    test: /usr/share/datasets/fashion-mnist/t10k-labels-idx1-ubyte.gz
  target: label
  validation: 0.1                   # chooses the epoch; the test images choose nothing

model:
  hidden: [256, 128]
  dropout: 0.2

optimizer: {type: adamw, learning_rate: 1e-3, weight_decay: 0.05}
schedule: {type: cosine, warmup_steps: 200}

params:
  - {match: "*.bias", decay_mult: 0}

train:
  epochs: 20
  batch_size: 128
  early_stopping: {metric: validation_accuracy, patience: 10}
