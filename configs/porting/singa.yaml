# A SINGA OptimizerConf with its ParamSpecs. Each comment is what the C++ program set.
data:
  train: ../../datasets/digits.csv
  target: digit

model:
  hidden: [100]

optimizer:
  type: sgd                         # SGD sgd;
  momentum: 0.9                     # conf.set_momentum(0.9);
  lr_in_momentum: true              # SINGA keeps the rate inside the velocity.
  learning_rate: 0.02               # The generator's first value.
regularizer:
  type: l2                          # conf.mutable_regularizer()->set_type("L2");
  coefficient: 0.004                # conf.mutable_regularizer()->set_coefficient(0.004);
schedule:                           # sgd.SetLearningRateGenerator(...), by epoch:
  type: multistep                   #   0.02 before 20, 0.002 before 25, and then 0.0002
  milestones: [20 epochs, 25 epochs]
  factor: 0.1

params:
  - match: "*.bias"                 # sgd.Register(name, spec) for each bias, with
    lr_mult: 2                      #   spec.set_lr_mult(2);
    regularizer: none               #   spec.mutable_regularizer()->set_coefficient(0);
  - match: output.weight            # and for the last weight, with
    regularizer: {type: l2, coefficient: 0.04}    # spec.mutable_regularizer()->set_coefficient(0.04);

train:
  epochs: 30
  batch_size: 100
