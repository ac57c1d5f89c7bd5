#include "descent/train/warm_start/start_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "descent/core/text.hpp"
#include "descent/features/batcher.hpp"
#include "descent/formats/json.hpp"
#include "descent/formats/safetensors.hpp"
#include "descent/kernels/reduction.hpp"
#include "descent/model/model_file.hpp"
#include "descent/nn/batch_norm.hpp"
#include "descent/nn/knot_choice.hpp"
#include "descent/nn/monotone.hpp"
#include "descent/nn/piecewise_linear.hpp"
#include "descent/nn/trend.hpp"
#include "descent/nn/trend_fit.hpp"
#include "descent/optim/resolved_spec.hpp"
#include "descent/settings/preset.hpp"
#include "descent/table/split/row_sample.hpp"
#include "descent/train/warm_start/new_categories.hpp"

namespace descent {
namespace {

std::vector<std::string> names_of(const std::vector<NamedTensor>& tensors) {
  std::vector<std::string> names;
  names.reserve(tensors.size());
  for (const NamedTensor& tensor : tensors) {
    names.push_back(tensor.name);
  }
  return names;
}

TensorFile tensors_of(const Variables& variables) {
  TensorFile file;
  for (const Variable& variable : variables) {
    file.tensors.push_back({variable.name, variable.value});
  }
  return file;
}

bool is_ranked(const Encoder& encoder) {
  return std::ranges::any_of(encoder.numbers(),
                             [](const auto& column) { return !column.scores.knots.empty(); });
}

/// The likely cause of other shapes in the first layers, even on the same table.
void report_other_inputs(const Config& config, const RowShape& earlier, const RowShape& now,
                         Problems& problems) {
  if (earlier.numbers == now.numbers && earlier.categories == now.categories) {
    return;
  }
  const auto describe = [](const RowShape& rows) {
    return fmt::format("{} numbers and {} categories", rows.numbers,
                       std::reduce(rows.categories.begin(), rows.categories.end()));
  };
  config.report(problems, "model.init_from",
                fmt::format("that model takes {}, and this one takes {}: fresh encoders follow the "
                            "columns, and the gaps and "
                            "categories in the training rows",
                            describe(earlier), describe(now)));
}

/// Weights of the right shape still mean something else if the columns or the classes differ.
void warn_of_other_meaning(const Encoder& earlier, const Encoder& encoder, Log& log) {
  const auto categories_of = [](const Encoder& some) {
    std::vector<std::vector<std::string>> lists;
    for (const CategoryEncoding& column : some.categories()) {
      lists.push_back(column.categories);
    }
    return lists;
  };
  if (to_json(describe_inputs(earlier)) != to_json(describe_inputs(encoder)) ||
      categories_of(earlier) != categories_of(encoder)) {
    log.warn(
        "init_from: that model has other input columns or categories, or another order of them, so "
        "its first layer may not fit");
  }
  if (earlier.generated().names() != encoder.generated().names()) {
    log.warn("init_from: that model has other generated features, so its first layer may not fit");
  }
  if (is_ranked(earlier) != is_ranked(encoder)) {
    log.warn(
        "init_from: only one of the two models has data.normalize: quantile, so the first layer "
        "may not fit");
  }
  if (earlier.classes() != encoder.classes()) {
    log.warn(
        "init_from: that model has other classes; its output layer fits only with model.init_skip: "
        "[\"output.*\"]");
  }
}

/// Settings that no tensor's shape gives away.
void warn_of_other_settings(const Config& config, const Architecture& earlier, bool keeps_encoders,
                            Log& log) {
  const Architecture& now = config.run.model.architecture;
  for (std::size_t layer = 0; layer < std::min(now.hidden.size(), earlier.hidden.size()); ++layer) {
    const LayerOptions before = earlier.options_of(layer);
    if (const LayerOptions after = now.options_of(layer);
        after.activation != before.activation || after.residual != before.residual ||
        (before.batch_norm && !after.batch_norm) || (before.layer_norm && !after.layer_norm)) {
      log.warn(
          fmt::format("init_from: that model has activation: {}, residual: {}, batch_norm: {} and "
                      "layer_norm: {} in layer {}, "
                      "and with others its weights give other answers",
                      name_of(before.activation), before.residual, before.batch_norm,
                      before.layer_norm, layer + 1));
      break;
    }
  }
  if (keeps_encoders && setting_in(config.given, "data", "normalize") != nullptr) {
    log.warn(
        "init_from: data.normalize has no effect on that model's scaling, unless "
        "model.fresh_encoders is set");
  }
  if (const Value* data = config.given.find("data");
      keeps_encoders && data != nullptr && data->find("generate") != nullptr) {
    log.warn(
        "init_from: that model keeps the generated features that it has, whatever data.generate "
        "says, unless model.fresh_encoders is set");
  }
}

/// Why the file cannot start this weight; empty if it can.
std::string obstacle_to(const nn::Weight& weight, const Tensor* stored, const TensorFile& file) {
  if (const auto other = file.skipped.find(weight.name); other != file.skipped.end()) {
    return fmt::format("is of type {}, not floating point", other->second);
  }
  if (stored == nullptr) {
    return fmt::format("is not in the file ({})", suggest(weight.name, names_of(file.tensors)));
  }
  if (stored->shape() != weight.shape) {
    return fmt::format("has the shape {} in the file and {} in this model",
                       format_shape(stored->shape()), format_shape(weight.shape));
  }
  return kernels::all_finite(stored->values()) ? "" : "is not finite in the file";
}

/// A date's place in time has one, but not its place in the week or the year, nor a flag.
std::vector<bool> inputs_with_trend(const Encoder& encoder) {
  std::vector<bool> has_trend(encoder.shape().numbers);
  std::fill_n(has_trend.begin(), encoder.numbers().size(), true);
  std::size_t input = has_trend.size();
  for (const TextEncoding& text : encoder.texts()) {
    input -= text.inputs();
  }
  for (const DateEncoding& date : std::views::reverse(encoder.dates())) {
    has_trend[input -= date.inputs()] = true;
  }
  return has_trend;
}

/// Fills in a variable that is fitted to a sample of the training rows, not learned.
void fit_to_rows(const Dataset& data, const Variable& variable) {
  if (nn::BatchNorm::is_statistic(variable.name)) {
    return;
  }
  constexpr std::size_t min_rows = 2000;
  const bool is_slope = variable.name == nn::Trend::slope_name;
  const std::size_t max_cells = is_slope ? 200'000 : 2'000'000;
  const Table& table = data.training_rows.table();
  const RowShape shape = data.encoder.shape();
  const std::size_t most =
      std::max(min_rows, max_cells / (shape.numbers + shape.categories.size()));
  const bool is_monotone = variable.name == nn::MonotoneInputs::knots_name;
  const bool is_knots = is_monotone || variable.name == nn::PiecewiseLinear::knots_name;
  const RowSet drawn = is_knots ? RowSet::unweighted(table, data.training_rows.resample(most))
                                : data.training_rows.sample(most);
  const Rows& rows = drawn.rows();
  BatchBuffer buffer(shape, rows.size());
  const Batch sample = buffer.first(rows.size());
  Batcher(table, data.encoder, RowUse::training).fill(rows, sample);
  std::ranges::transform(rows, sample.weights.begin(),
                         [&](std::uint32_t row) { return static_cast<float>(drawn.weight(row)); });
  if (is_monotone) {
    for (std::size_t row = 0; const std::size_t place : shape.monotone.inputs) {
      nn::choose_knots(sample.numbers.col_range(place, 1),
                       variable.value.matrix().row_range(row++, 1));
    }
  } else if (is_knots) {
    nn::choose_knots(sample.numbers, variable.value.matrix());
  } else if (!is_slope) {
    nn::fit_ranges(sample.numbers, variable.value.matrix());
  } else if (data.encoder.task() == Task::regression) {
    if (data.encoder.output().form.has_log_link) {
      // The slopes are added to a logarithm. Targets have a mean of 1, and may be 0.
      for (std::size_t row = 0; row < sample.rows(); ++row) {
        std::ranges::for_each(sample.targets.row(row), [](float& y) { y = std::log(y + 0.1F); });
      }
    }
    // Generated features end with their range, so they must take no share of their columns' slopes.
    for (std::size_t row = 0; row < sample.rows(); ++row) {
      std::ranges::fill(sample.numbers.row(row).subspan(data.encoder.first_generated_input(),
                                                        data.encoder.generated().inputs()),
                        0.0F);
    }
    nn::fit_slopes(sample, inputs_with_trend(data.encoder), variable.value.matrix());
  }
}

bool starts_afresh(const nn::Weight& weight, const RunConfig& config, bool has_new_directions) {
  // The slopes and the monotone path belong to the targets, as the output layer does.
  const bool is_monotone = weight.name.starts_with("monotone.");
  const bool is_of_targets = is_monotone || weight.name == nn::Trend::slope_name;
  return config.model.skips(weight.name) ||
         (is_of_targets && config.model.skips("output.weight")) ||
         (is_monotone && has_new_directions) ||
         (!weight.fitted && resolve(config.recipe, weight.name).init.entry);
}

}  // namespace

std::vector<NamedTensor> start_values_of(const InitialModel& initial, const Config& config,
                                         const Network& network, const Encoder& encoder,
                                         Problems& problems, Log& log) {
  if (!initial.file) {
    return {};
  }
  const ModelOptions& options = config.run.model;
  const bool keeps_encoders = initial.kept_by(options) != nullptr;
  const Model::Network* earlier_network =
      initial.model ? &initial.model->networks[initial.network_for(config.run)] : nullptr;
  const TensorFile file = earlier_network != nullptr
                              ? tensors_of(keeps_encoders ? variables_for(*earlier_network, encoder)
                                                          : earlier_network->variables)
                              : *initial.file;
  const TensorIndex index(file.tensors);
  const bool has_new_directions =
      earlier_network != nullptr && earlier_network->encoder.monotone() != encoder.monotone();
  std::vector<NamedTensor> taken;
  std::vector<std::string> fresh;
  for (const nn::Weight& weight : network.weights()) {
    if (starts_afresh(weight, config.run, has_new_directions)) {
      fresh.push_back(weight.name);
    } else if (const std::string obstacle = obstacle_to(weight, index.find(weight.name), file);
               !obstacle.empty()) {
      const std::string layer = weight.name.substr(0, weight.name.find('.'));
      config.report(problems, "model.init_from",
                    fmt::format("{} {}; to start it afresh, set model.init_skip: [\"{}.*\"]",
                                quote(weight.name), obstacle, layer));
    } else {
      taken.push_back({weight.name, *index.find(weight.name)});
    }
  }
  if (earlier_network != nullptr) {
    warn_of_other_settings(config, earlier_network->architecture, keeps_encoders, log);
  }
  if (earlier_network != nullptr && !keeps_encoders) {
    taken.size() + fresh.size() < network.weights().size()
        ? report_other_inputs(config, earlier_network->encoder.shape(), encoder.shape(), problems)
        : warn_of_other_meaning(earlier_network->encoder, encoder, log);
  }
  if (problems.count() == 0) {
    log.info(fmt::format(
        "init_from: loaded {} of the {} tensors in {}: {}{}{}", taken.size(), file.tensors.size(),
        model_path(*options.init_from).string(), join(names_of(taken)),
        keeps_encoders ? "; keeping its scaling and categories (model.fresh_encoders fits new ones)"
                       : "",
        fresh.empty() ? "" : "; starting afresh: " + join(fresh)));
  }
  return taken;
}

void warn_of_rows_out_of_range(const Model* kept, const Dataset& data, Log& log) {
  if (kept == nullptr ||
      !(kept->networks.front().architecture.extrapolate || is_ranked(kept->encoder()))) {
    return;
  }
  constexpr std::size_t max_rows = 1000;
  const Rows rows = sample_of_rows(data.split.train, max_rows);
  for (const Column& known : kept->schema->columns) {
    if (!known.is_input() || !known.lowest_cell || !known.highest_cell) {
      continue;
    }
    const std::size_t slot = data.table->at(known.name).slot;
    const auto beyond = std::ranges::count_if(rows, [&](std::uint32_t row) {
      const double cell = data.table->row(row)[slot];
      return cell < *known.lowest_cell || cell > *known.highest_cell;
    });
    if (10 * beyond > std::ssize(rows)) {
      log.warn(
          fmt::format("init_from: in column {}, {}% of the rows lie beyond the range that the "
                      "model was trained on, where it cannot learn that column's effect; to let "
                      "it, set model.fresh_encoders: true",
                      quote(known.name), 100 * beyond / std::ssize(rows)));
      return;
    }
  }
}

Variables first_variables(const NetworkJob& job) {
  const RunConfig& config = job.config;
  const Network network(config.model.architecture, job.data->encoder.shape());
  Variables variables = network.make_variables(config.own_seed());
  const TensorIndex start_values(job.start_values);
  for (Variable& variable : variables) {
    const ResolvedSpec spec = resolve(config.recipe, variable.name);
    if (const Tensor* start = start_values.find(variable.name)) {
      variable.value.assign(*start);
    } else if (!variable.trainable) {
      fit_to_rows(*job.data, variable);
    } else if (const std::optional<Initializer>& init = spec.init.value) {
      init->fill(variable.value, initial_stream(config.own_seed(), variable.name));
    }
    variable.trainable = variable.trainable && !spec.frozen.value;
  }
  return variables;
}

Model first_model(const NetworkJob& job) {
  const Encoder& encoder = job.data->encoder;
  return make_model(job.config.loss,
                    {{job.config.model.architecture, encoder, first_variables(job)}},
                    job.data->table->schema());
}

}  // namespace descent
