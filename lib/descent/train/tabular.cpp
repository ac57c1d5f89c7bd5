#include "descent/train/tabular.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace descent {
namespace {

constexpr double hidden_units = 256;
constexpr double min_folds = 4;
/// In multiplications by weights, over all folds' forward passes. Folds beyond the fewest gain
/// little, so only a large table that wants the epochs gets more than the usual work.
constexpr double usual_work = 4e11;
constexpr double max_work = 7.5e11;

double power_of_two_near(double number) { return std::exp2(std::round(std::log2(number))); }

/// The recipe's numbers that depend on the table.
struct Sizes {
  double rows;
  double width;
  double bins;
  double batch;
  double folds;
  double epochs;
  double patience;
};

Sizes sizes_for(const TableFacts& table) {
  const auto rows = static_cast<double>(std::max<std::size_t>(table.rows, 1));
  const auto columns = static_cast<double>(table.numbers + table.categories);
  Sizes sizes{};
  sizes.rows = rows;
  sizes.width = columns <= 12 ? 8 : (columns <= 100 ? 4 : 2);
  // A polyline needs rows for each bin, and a wide table's must not outweigh the network.
  sizes.bins = std::clamp(power_of_two_near(std::min(rows / 64, 8192 / columns)), 2.0, 256.0);
  sizes.batch = std::clamp(power_of_two_near(1.5 * std::sqrt(rows)), 32.0, 1024.0);

  const double weights = (columns * sizes.width + hidden_units) * hidden_units;
  const double work_of_pass = weights * rows;
  // Together, K folds pass K - 1 times over the table in an epoch. Even counts suit two cores.
  const double wanted_epochs = 10'000 / std::sqrt(rows);
  const double passes = std::clamp((min_folds - 1) * wanted_epochs, usual_work / work_of_pass,
                                   max_work / work_of_pass);
  sizes.folds = std::clamp(2 * std::round((passes / wanted_epochs + 1) / 2), min_folds, 8.0);
  if (constexpr double min_passes = 60; passes < min_passes || rows < 2 * sizes.folds) {
    sizes.folds = 0;
  }
  sizes.epochs = std::clamp(std::round(passes / std::max(sizes.folds - 1, 1.0)), 15.0, 300.0);
  constexpr double patient_steps = 1200;
  sizes.patience = std::clamp(std::round(patient_steps * sizes.batch / rows), 5.0, 40.0);
  return sizes;
}

std::string model_section(const TableFacts& table, const Sizes& sizes) {
  const double scarcity = std::min(std::sqrt(16'000 / sizes.rows), 1.6);
  const double dropout = (table.classes > 2 ? 0.15 : 0.25) * scarcity;
  // Layer norm steadies a regression, but lets a network learn a few rows by heart sooner.
  const bool layer_norm = table.classes == 0 && sizes.rows >= 2000;
  return fmt::format(
      "model:\n"
      "  hidden: [{0}, {0}]\n"
      "  number_embedding: {{type: piecewise_linear, bins: {1}, width: {2}}}\n"
      "  category_embedding: {{width: {2}}}\n"
      "  input_scale: true\n"
      "  layer_norm: {5}\n"
      "  activation: {3}\n"
      "  learned_slope: true\n"
      "  dropout: {4:.2g}\n"
      "  init: {{type: xavier, gain: 0.3}}\n",
      hidden_units, sizes.bins, sizes.width, table.classes > 0 ? "gelu" : "relu", dropout,
      layer_norm);
}

std::string update_sections(const TableFacts& table, const Sizes& sizes) {
  // A bin keeps its rise only if its gradient stands out from noise, which falls as 1 / sqrt(rows).
  const double sparsity = 0.012 / std::sqrt(sizes.rows);
  return fmt::format(
      "{}"
      "optimizer: {{type: adamw, learning_rate: {}, weight_decay: 0.1, beta2: 0.99}}\n"
      "averaging: {{decay: 0.998, warmup: true}}\n"
      "params:\n"
      "  - {{match: number_embedding.weight, regularizer: {{type: l1, coefficient: {:.2g}}}}}\n",
      table.classes > 2 ? "loss: {type: cross_entropy, label_smoothing: 0.05}\n" : "",
      table.classes > 0 ? 0.004 : 0.003, sparsity);
}

std::string train_section(const Sizes& sizes) {
  return fmt::format(
      "train: {{batch_size: {}, epochs: {}, early_stopping: {{patience: {}}}, folds: {}}}\n",
      sizes.batch, sizes.epochs, sizes.patience, sizes.folds);
}

}  // namespace

std::string tabular_recipe(const TableFacts& table) {
  const Sizes sizes = sizes_for(table);
  return "data: {normalize: quantile}\n" + model_section(table, sizes) +
         update_sections(table, sizes) + train_section(sizes);
}

}  // namespace descent
