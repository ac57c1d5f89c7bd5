#include "descent/train/tabular.hpp"

namespace descent {

std::string tabular_recipe(const TableFacts&) {
  return R"(
data: {normalize: quantile}
model:
  hidden: [256, 256]
  dropout: 0.15
  layer_norm: true
  number_embedding: {type: piecewise_linear, bins: 128, width: 12}
optimizer: {type: adamw, learning_rate: 0.005, weight_decay: 0.1}
schedule: {type: constant, warmup_steps: 50}
averaging: {decay: 0.997, warmup: true}
params: [{match: "number_embedding.weight", regularizer: {type: l1, coefficient: 1e-4}}]
train: {epochs: 60, batch_size: 256, folds: 5, early_stopping: {patience: 8}}
)";
}

}  // namespace descent
