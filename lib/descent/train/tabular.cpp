#include "descent/train/tabular.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "descent/io/number.hpp"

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

Sizes sizes_for(const TableShape& table) {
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
  // A very wide table's networks are large, and each fold adds one to the model.
  if (constexpr double max_weights = 12e6; sizes.folds * weights > max_weights) {
    sizes.folds = min_folds;
  }
  if (constexpr double min_passes = 60; passes < min_passes || rows < 2 * sizes.folds) {
    sizes.folds = 0;
  }
  sizes.epochs = std::clamp(std::round(passes / std::max(sizes.folds - 1, 1.0)), 15.0, 300.0);
  constexpr double patient_steps = 1200;
  sizes.patience = std::clamp(std::round(patient_steps * sizes.batch / rows), 5.0, 40.0);
  return sizes;
}

/// So that a saved config is easy to read.
double with_two_digits(double number) { return *parse_number(fmt::format("{:.2g}", number)); }

Value whole(double number) { return std::llround(number); }

Value model_options(const TableShape& table, const Sizes& sizes) {
  const double scarcity = std::min(std::sqrt(16'000 / sizes.rows), 1.6);
  return Value::map(
      {{"hidden", Value::list({whole(hidden_units), whole(hidden_units)})},
       {"number_embedding", Value::map({{"type", "piecewise_linear"},
                                        {"bins", whole(sizes.bins)},
                                        {"width", whole(sizes.width)}})},
       {"category_embedding", Value::map({{"width", whole(sizes.width)}})},
       {"input_scale", true},
       // It steadies a regression, but lets a network learn a few rows by heart sooner.
       {"layer_norm", table.classes == 0 && sizes.rows >= 2000},
       {"activation", table.classes > 0 ? "gelu" : "relu"},
       {"learned_slope", true},
       {"dropout", with_two_digits((table.classes > 2 ? 0.15 : 0.25) * scarcity)},
       // Among very many numbers, a linear fit finds trends in noise.
       {"extrapolate", table.classes == 0 && table.numbers <= 100},
       {"init", Value::map({{"type", "xavier"}, {"gain", 0.3}})}});
}

}  // namespace

Value tabular_preset(const TableShape& table) {
  const Sizes sizes = sizes_for(table);
  // A bin keeps its rise only if its gradient stands out from noise, which falls as 1 / sqrt(rows).
  const Value sparsity =
      Value::map({{"type", "l1"}, {"coefficient", with_two_digits(0.012 / std::sqrt(sizes.rows))}});
  const double folds =
      table.groups > 1 ? std::min(sizes.folds, static_cast<double>(table.groups)) : 0;
  Value options = Value::map(
      {{"data", Value::map({{"normalize", "quantile_linear"}})},
       {"model", model_options(table, sizes)},
       {"optimizer", Value::map({{"type", "adamw"},
                                 {"learning_rate", table.classes > 0 ? 0.004 : 0.003},
                                 {"weight_decay", 0.1},
                                 {"beta2", 0.99}})},
       {"averaging", Value::map({{"decay", 0.998}, {"warmup", true}})},
       {"params", Value::list({Value::map(
                      {{"match", "number_embedding.weight"}, {"regularizer", sparsity}})})},
       {"train", Value::map({{"batch_size", whole(sizes.batch)},
                             {"epochs", whole(sizes.epochs)},
                             {"early_stopping", Value::map({{"patience", whole(sizes.patience)}})},
                             {"folds", whole(folds)}})}});
  if (table.classes > 2) {
    options.set("loss", Value::map({{"type", "cross_entropy"}, {"label_smoothing", 0.05}}));
  }
  return options;
}

}  // namespace descent
