#include "descent/train/memory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/machine.hpp"
#include "descent/core/text.hpp"
#include "descent/model/batch_predictor.hpp"
#include "descent/optim/resolved_spec.hpp"

namespace descent {
namespace {

/// How many tensors of a weight's size a run holds.
double copies_of(const nn::Weight& weight, const RunConfig& config) {
  constexpr double value_and_best = 2;
  const ResolvedSpec spec = resolve(config.recipe, weight.name);
  if (spec.frozen.value) {
    return value_and_best;
  }
  double slots = 0;
  for (const SlotSpec& slot : spec.optimizer.value.slots()) {
    slots +=
        nn::Weight{{}, slot.shape_beside(weight.shape), {}}.size() / std::max(weight.size(), 1.0);
  }
  // L-BFGS works on a copy of its history.
  slots *= config.recipe.uses_lbfgs() ? 2 : 1;
  const bool edits_gradient = !spec.regularizer.value.is_none() || !spec.constraint.value.empty();
  const int extras = (edits_gradient ? 1 : 0) + (config.recipe.lookahead ? 1 : 0) +
                     (config.recipe.averaging ? 1 : 0);
  // Several workers have one each, and their mean.
  const auto gradients =
      static_cast<double>(config.train.workers + (config.train.workers > 1 ? 1 : 0));
  return value_and_best + gradients + slots + extras;
}

}  // namespace

double memory_needed(const RunConfig& config, const Network& network, std::size_t training_rows) {
  double floats = 0;
  for (const nn::Weight& weight : network.weights()) {
    floats += weight.size() * copies_of(weight, config);
  }
  const auto rows =
      static_cast<double>(config.rows_at_once(training_rows) + BatchPredictor::max_rows);
  // Each worker binds a network, and so does validation.
  const auto networks = static_cast<double>(config.train.workers + 1);
  return floats * sizeof(float) + rows * network.bytes_per_row() +
         networks * network.scratch_bytes();
}

double device_memory_needed(const NetworkJob& job) {
  const Split& split = job.data->split;
  const RowShape shape = job.data->encoder.shape();
  // A row also has its weight and its place.
  const std::size_t words = shape.numbers + shape.categories.size() + shape.targets + 2;
  return job.memory_bytes + static_cast<double>((split.train.size() + split.validation.size()) *
                                                words * sizeof(float));
}

void check_memory(const Config& config, const Network& network, const NetworkJob& job,
                  Problems& problems) {
  const bool is_on_gpu = !job.device.is_cpu() && job.memory_bytes <= usable_memory();
  const double needed = is_on_gpu ? device_memory_needed(job) : job.memory_bytes;
  const double usable = is_on_gpu ? job.device.free_memory() : usable_memory();
  if (needed <= usable) {
    return;
  }
  if (is_on_gpu && job.memory_bytes <= usable) {
    config.report(problems, "train.device",
                  fmt::format("the encoded rows and the network take about {} of memory, and {} "
                              "has {} free; train on fewer rows or columns, or set this to cpu",
                              format_bytes(needed), job.device.name(), format_bytes(usable)));
    return;
  }
  const nn::Weight& largest = *std::ranges::max_element(network.weights(), {}, &nn::Weight::size);
  const std::string layer = split(largest.name, '.').front();
  config.report(
      problems, layer.ends_with("_embedding") ? "model." + layer : "model.hidden",
      fmt::format("training {} parameters takes about {} of memory, and {} has {}{}; "
                  "shrink {}, which is {}, or train.batch_size",
                  format_count(network.parameter_count()), format_bytes(needed),
                  is_on_gpu ? job.device.name() : "this machine", format_bytes(usable),
                  is_on_gpu ? " free" : "", quote(largest.name), format_shape(largest.shape)));
}

}  // namespace descent
