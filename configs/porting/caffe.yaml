# A Caffe solver in the manner of its MNIST example. Each comment is what the prototxt said.
data:
  train: ../../datasets/digits.csv
  target: digit

model:
  hidden: [100]                     # InnerProduct {num_output: 100}, ReLU
  init: xavier                      # weight_filler {type: "xavier" variance_norm: AVERAGE}

optimizer:
  type: sgd                         # type: "SGD"
  learning_rate: 0.01               # base_lr: 0.01
  momentum: 0.9                     # momentum: 0.9
  lr_in_momentum: true              # Caffe keeps the rate inside the velocity.
regularizer:
  type: l2                          # regularization_type: "L2"
  coefficient: 0.0005               # weight_decay: 0.0005
schedule:
  type: inverse_time                # lr_policy: "inv"
  decay_rate: 0.0001                # gamma: 0.0001
  power: 0.75                       # power: 0.75
  decay_steps: 1 steps              # The policy counts every iteration.

params:
  - {match: "*.bias", lr_mult: 2, decay_mult: 0}    # the second param {lr_mult: 2 decay_mult: 0}

train:
  steps: 10000                      # max_iter: 10000
  batch_size: 64                    # data_param {batch_size: 64}
  accumulate: 1                     # iter_size: 1
checkpoint:
  every_steps: 5000                 # snapshot: 5000
seed: 1                             # random_seed: 1
