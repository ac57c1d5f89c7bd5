#include "descent/train/start_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "descent/core/text.hpp"
#include "descent/features/batcher.hpp"
#include "descent/formats/envelope.hpp"
#include "descent/formats/json.hpp"
#include "descent/formats/safetensors.hpp"
#include "descent/kernels/reduction.hpp"
#include "descent/model/model_file.hpp"
#include "descent/nn/knot_choice.hpp"
#include "descent/nn/piecewise_linear.hpp"
#include "descent/optim/resolved_spec.hpp"
#include "descent/table/row_sample.hpp"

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

/// Null for a file that trainer did not write as a model.
std::optional<Encoder> encoder_in(const TensorFile& file, const std::string& name) {
  if (format_of(file) != model_format || !file.checksummed) {
    return std::nullopt;
  }
  return model_from(file, name).encoder();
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
  const std::optional<std::int64_t> fold = config.run.train.fold;
  config.report(
      problems, "model.init_from",
      fmt::format(
          "that model takes {}, and {} takes {}: the inputs follow the columns, and the gaps and "
          "categories in the training rows{}",
          describe(earlier), fold ? fmt::format("fold {}", *fold) : "this one", describe(now),
          fold ? "; to go on with one fold on its own rows, set train.fold to its number" : ""));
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
  const auto is_ranked = [](const Encoder& some) {
    return std::ranges::any_of(some.numbers(),
                               [](const auto& column) { return !column.scores.knots.empty(); });
  };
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

/// Why the file cannot start this weight; empty if it can.
std::string obstacle_to(const nn::Weight& weight, const TensorFile& file) {
  const Tensor* stored = file.find(weight.name);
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

void fit_knots(const Dataset& data, const Tensor& knots) {
  constexpr std::size_t max_cells = 2'000'000;
  constexpr std::size_t min_rows = 2000;
  const RowShape shape = data.encoder.shape();
  const Rows rows = sample_of_rows(
      data.split.train, std::max(min_rows, max_cells / (shape.numbers + shape.categories.size())));
  BatchBuffer buffer(shape, rows.size());
  const Batch sample = buffer.first(rows.size());
  Batcher(*data.table, data.encoder).fill(rows, sample);
  nn::choose_knots(sample.numbers, knots.matrix());
}

}  // namespace

std::vector<NamedTensor> load_start_values(const Config& config, const Network& network,
                                           const Encoder& encoder, Problems& problems, Log& log) {
  const ModelOptions& options = config.run.model;
  if (!options.init_from) {
    return {};
  }
  const std::filesystem::path path = model_path(*options.init_from);
  const TensorFile file = load_model_file(*options.init_from);
  if (file.find("fold1." + network.weights().front().name) != nullptr) {
    config.report(problems, "model.init_from",
                  "this file holds an ensemble of folds; name one network, such as "
                  "folds/1/model.safetensors of that run");
    return {};
  }
  std::vector<NamedTensor> taken;
  std::vector<std::string> fresh;
  for (const nn::Weight& weight : network.weights()) {
    const auto matches = [&](const std::string& glob) { return glob_matches(glob, weight.name); };
    if (std::ranges::any_of(options.init_skip, matches) ||
        (!weight.fitted && resolve(config.run.recipe, weight.name).init.entry)) {
      fresh.push_back(weight.name);
    } else if (const std::string obstacle = obstacle_to(weight, file); !obstacle.empty()) {
      const std::string layer = weight.name.substr(0, weight.name.find('.'));
      config.report(problems, "model.init_from",
                    fmt::format("{} {}; to start it afresh, set model.init_skip: [\"{}.*\"]",
                                quote(weight.name), obstacle, layer));
    } else {
      taken.push_back({weight.name, *file.find(weight.name)});
    }
  }
  const std::optional<Encoder> earlier = encoder_in(file, path.string());
  if (earlier && taken.size() + fresh.size() < network.weights().size()) {
    report_other_inputs(config, earlier->shape(), encoder.shape(), problems);
  } else if (earlier && problems.count() == 0) {
    warn_of_other_meaning(*earlier, encoder, log);
  }
  if (problems.count() == 0) {
    log.info(fmt::format("init_from: loaded {} of the {} tensors in {}: {}{}", taken.size(),
                         file.tensors.size(), path.string(), join(names_of(taken)),
                         fresh.empty() ? "" : "; starting afresh: " + join(fresh)));
  }
  return taken;
}

Variables first_variables(const Plan& plan) {
  const RunConfig& config = plan.config;
  const Network network(config.model.architecture, plan.data->encoder.shape());
  Variables variables = network.make_variables(config.own_seed());
  for (Variable& variable : variables) {
    const ResolvedSpec spec = resolve(config.recipe, variable.name);
    const auto start = std::ranges::find(plan.start_values, variable.name, &NamedTensor::name);
    if (start != plan.start_values.end()) {
      variable.value.assign(start->tensor);
    } else if (variable.name == nn::PiecewiseLinear::knots_name) {
      fit_knots(*plan.data, variable.value);
    } else if (const std::optional<Initializer>& init = spec.init.value) {
      init->fill(variable.value, initial_stream(config.own_seed(), variable.name));
    }
    variable.trainable = variable.trainable && !spec.frozen.value;
  }
  return variables;
}

}  // namespace descent
