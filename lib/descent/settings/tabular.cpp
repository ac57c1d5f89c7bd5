#include "descent/settings/tabular.hpp"

#include <algorithm>
#include <cmath>

#include "descent/settings/portfolio.hpp"

namespace descent {
namespace {

double power_of_two_near(double number) { return std::exp2(std::round(std::log2(number))); }

Value whole(double number) { return std::llround(number); }

/// Such a table needs width more than depth, and gains from label smoothing.
bool has_many_classes(const TableShape& table) { return table.classes > 10; }

/// Runs of earlier formats resume with the recipe that they began with.
bool saves_time(Preset preset, const TableShape& table) {
  return preset == Preset::tabular && table.format == current_format;
}

/// Further members and folds pay most where rows are few for what there is to learn.
bool has_few_rows(const TableShape& table) {
  return table.rows < 1000 * (table.numbers + table.categories);
}

/// The recipe's numbers that depend on the table.
struct Sizes {
  double rows;
  double units;
  double width;
  double bins;
  double batch;
  double folds;
  double epochs;
  double patience;
  /// In multiplications by weights, over the forward passes of the first member's networks.
  double work;
};

Sizes sizes_for(Preset preset, const TableShape& table) {
  const bool is_best = preset == Preset::tabular_best;
  const auto rows = static_cast<double>(std::max<std::size_t>(table.rows, 1));
  const auto columns = static_cast<double>(table.numbers + table.categories);
  Sizes sizes{};
  sizes.rows = rows;
  sizes.units = has_many_classes(table) || rows > 100'000 ? 256 : 128;
  sizes.width = columns <= 12 ? 8 : (columns <= 100 ? 4 : 2);
  // A polyline needs rows for each bin, and a wide table's must not outweigh the network.
  sizes.bins = std::clamp(power_of_two_near(std::min(rows / 64, 8192 / columns)), 2.0, 256.0);
  sizes.batch = std::clamp(power_of_two_near(1.5 * std::sqrt(rows)), 32.0, 1024.0);

  const double max_work = is_best ? 2e12 : 5e11;
  const double weights = (columns * sizes.width + 2 * sizes.units) * sizes.units;
  const double passes = max_work / (weights * rows);
  const double epochs = std::clamp((is_best ? 9000 : 6000) / std::sqrt(rows), 15.0, 100.0);
  // Together, K folds pass K - 1 times over the table in an epoch. Even counts suit two cores.
  const bool is_small = rows < 5000 && weights < 1e6;
  sizes.folds = (is_small ? 6 : 4) + (is_best && weights < 1e6 ? 2 : 0);
  if (passes < 15 * (sizes.folds - 1) || rows < 2 * sizes.folds) {
    sizes.folds = 0;
  }
  sizes.epochs = std::round(std::clamp(passes / std::max(sizes.folds - 1, 2.0), 15.0, epochs));
  const double patient_steps = is_best ? 1200 : 800;
  sizes.patience = std::clamp(std::round(patient_steps * sizes.batch / rows), 8.0, 25.0);
  if (saves_time(preset, table) && rows >= 20'000 && !has_few_rows(table)) {
    sizes.folds = std::min(sizes.folds, 3.0);
  }
  sizes.work = weights * rows * sizes.epochs * std::max(sizes.folds - 1, 1.0);
  return sizes;
}

/// On a very large table an epoch is long and its score is precise. So training stops as soon as
/// epochs gain little, and so small a share of the rows is held out that a refit would not pay.
void adapt_to_large_table(Value& options, double rows) {
  Value& stopping = *options.find("train")->find("early_stopping");
  if (const double patience = std::max(std::round(1e6 / rows), 1.0); patience < 8) {
    stopping.set("patience", whole(patience));
    stopping.set("min_delta", "0.5%");
  }
  if (const double share = with_two_digits(1e5 / rows); share < 0.2) {
    options.find("data")->set("validation", share);
  }
}

Value layers(std::size_t count, double units) {
  return Value::list(std::vector(count, whole(units)));
}

/// An L1 penalty keeps a weight only if its gradient stands out from this.
double noise_of(const Sizes& sizes) { return 1 / std::sqrt(sizes.rows); }

Value model_options(const TableShape& table, const Sizes& sizes) {
  return Value::map({{"hidden", layers(has_many_classes(table) ? 2 : 3, sizes.units)},
                     {"number_embedding", Value::map({{"type", "piecewise_linear"},
                                                      {"bins", whole(sizes.bins)},
                                                      {"width", whole(sizes.width)}})},
                     {"category_embedding", Value::map({{"width", whole(sizes.width)}})},
                     {"input_scale", true},
                     {"residual", !has_many_classes(table)},
                     {"layer_norm", true},
                     {"activation", table.classes > 0 ? "gelu" : "relu"},
                     {"learned_slope", true},
                     {"dropout", 0.1},
                     // Among very many numbers, a linear fit finds trends in noise.
                     {"extrapolate", table.classes == 0 && table.numbers <= 100},
                     {"init", Value::map({{"type", "xavier"}, {"gain", 0.3}})}});
}

Value student_options(const Sizes& sizes) {
  return Value::map({{"data", Value::map({{"generate", Value::map()}})},
                     {"model", Value::map({{"hidden", layers(2, sizes.units)}})}});
}

/// What the members may cost together, relative to the first.
double budget_for(Preset preset, const TableShape& table, const Sizes& sizes,
                  std::optional<double> time_limit) {
  const double own = (has_few_rows(table) ? 3.6 : 2.2) * (preset == Preset::tabular_best ? 3.5 : 1);
  // This is the speed of many cores. The scheduler leaves out the members that find no time.
  constexpr double work_per_second = 3e11;
  return std::max(own, time_limit.value_or(0) * work_per_second / sizes.work);
}

/// The rows are encoded for all members before any is trained, once for each distinct `data`. This
/// ends the list where that would take over about a third of the limit.
void keep_encoding_within(double time_limit, const TableShape& table, const Sizes& sizes,
                          std::vector<Value>& members) {
  constexpr double seconds_per_cell = 4e-8;
  // Beyond so many rows, encoders are fitted to samples.
  const double cells =
      std::min(sizes.rows, 2e5) * static_cast<double>(table.numbers + table.categories);
  const double affordable =
      std::max(1.0, 0.3 * time_limit / (seconds_per_cell * cells * std::max(sizes.folds, 1.0)));
  std::vector<Value> kinds;
  for (std::size_t place = 0; place < members.size(); ++place) {
    const Value* data = members[place].find("data");
    if (const Value kind = data != nullptr ? *data : Value::map();
        std::ranges::count(kinds, kind) == 0) {
      kinds.push_back(kind);
    }
    if (static_cast<double>(kinds.size()) > affordable) {
      members.resize(place);
      return;
    }
  }
}

Value members_for(Preset preset, const TableShape& table, const Sizes& sizes,
                  std::optional<double> time_limit) {
  const double budget = budget_for(preset, table, sizes, time_limit);
  std::vector<Value> members = portfolio_head(budget, {{"units", whole(sizes.units)},
                                                       {"width", whole(sizes.width)},
                                                       {"bins", whole(sizes.bins)},
                                                       {"batch", whole(sizes.batch)},
                                                       {"epochs", whole(sizes.epochs)},
                                                       {"patience", whole(sizes.patience)},
                                                       {"noise", noise_of(sizes)}});
  for (Value& member : members) {
    // Members share their encoded rows only if their `data` is the same.
    if (Value* data = member.find("data"); data != nullptr && table.texts == 0) {
      data->erase("text_components");
    }
  }
  if (time_limit) {
    keep_encoding_within(*time_limit, table, sizes, members);
  }
  return Value::list(std::move(members));
}

}  // namespace

std::vector<std::string> choice_names(Preset) { return {"tabular", "tabular_best"}; }

Value tabular_preset(Preset preset, const TableShape& table, std::optional<double> time_limit) {
  const Sizes sizes = sizes_for(preset, table);
  const double folds =
      table.groups > 1 ? std::min(sizes.folds, static_cast<double>(table.groups)) : 0;
  const double warmup = std::min(20.0, std::floor(0.5 * sizes.rows / sizes.batch));
  Value options = Value::map(
      {{"data",
        Value::map(
            {{"normalize", "quantile_linear"}, {"detect_text", true}, {"keep_nonnegative", true}})},
       {"model", model_options(table, sizes)},
       {"optimizer",
        Value::map(
            {{"type", "adamw"}, {"learning_rate", 0.008}, {"weight_decay", 0.1}, {"beta2", 0.99}})},
       // It ends above zero, so that a run which is resumed for more epochs goes on learning.
       {"schedule",
        Value::map({{"type", "cosine"}, {"end_factor", 0.05}, {"warmup_steps", whole(warmup)}})},
       {"averaging", Value::map({{"decay", 0.998}, {"warmup", true}})},
       {"params",
        Value::list({Value::map(
            {{"match", "number_embedding.weight"},
             {"regularizer",
              Value::map({{"type", "l1"},
                          {"coefficient", with_two_digits(0.012 * noise_of(sizes))}})}})})},
       {"train", Value::map({{"batch_size", whole(sizes.batch)},
                             {"epochs", whole(sizes.epochs)},
                             {"early_stopping", Value::map({{"patience", whole(sizes.patience)}})},
                             {"folds", whole(folds)}})},
       {"ensemble", Value::map({{"members", members_for(preset, table, sizes, time_limit)}})},
       {"distill", student_options(sizes)}});
  // Each fold's temperature is fitted to the rows that score it, which would flatter a few rows.
  if (table.classes > 0 && table.rows >= 500) {
    options.find("train")->find("early_stopping")->set("metric", "validation_calibrated_loss");
  }
  if (table.classes > 0) {
    options.set("loss", Value::map({{"type", "cross_entropy"},
                                    {"label_smoothing", has_many_classes(table) ? 0.02 : 0}}));
  }
  if (table.task == Task::classification || table.task == Task::multilabel) {
    options.set("calibration", "temperature");
  }
  if (saves_time(preset, table)) {
    adapt_to_large_table(options, sizes.rows);
  }
  return options;
}

}  // namespace descent
