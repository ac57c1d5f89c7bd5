# A sweep: `trainer sweep --config configs/sweep.yaml`. Any key can be a parameter.
extends: digits.yaml

sweep:
  method: tpe                       # later trials learn from earlier ones
  trials: 24
  metric: validation_loss
  halving: {min_epochs: 3, factor: 3}   # a third of the trials goes on after epochs 3, 9 and 27
  parameters:
    optimizer.learning_rate: {log_uniform: [1e-4, 3e-2]}
    model.dropout: {uniform: [0, 0.4]}
    model.hidden: [[64], [128, 64]]     # a list is a set of choices
    params.0.lr_mult: {integer: [1, 4]}
