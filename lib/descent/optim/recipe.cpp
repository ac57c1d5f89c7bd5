#include "descent/optim/recipe.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent {
namespace {

template <class T, class Given>
void take(Setting<T>& setting, const std::optional<Given>& given, std::size_t entry) {
  if (given) {
    setting = {*given, entry};
  }
}

}  // namespace

void ParamSpec::declare(Options& options) {
  options.add("match", match, "A glob over parameter names, such as \"*.bias\".").required();
  options.add("lr_mult", lr_mult, "Multiplies the learning rate.").at_least(0).sparse();
  options.add("decay_mult", decay_mult, "Multiplies the weight decay and the regularizer.")
      .at_least(0)
      .sparse();
  options.add("frozen", frozen, "Leave these parameters as they start.").sparse();
  options.add("init", init, "How these parameters start.").sparse();
  options.add("optimizer", optimizer, "Replaces the top-level optimizer.").sparse();
  options.add("schedule", schedule, "Replaces the top-level schedule.").sparse();
  options.add("regularizer", regularizer, "Replaces the top-level regularizer.").sparse();
  options.add("constraint", constraint, "Replaces the top-level constraints.")
      .usually_one()
      .sparse();
}

void Recipe::declare(Options& options) {
  options.add("optimizer", optimizer, "The update rule.");
  options.add("schedule", schedule, "A factor on the learning rate, by step.");
  options.add("regularizer", regularizer, "A penalty whose gradient joins the loss's.");
  options.add("constraint", constraint, "Limits on gradients or values: one, or a list.")
      .usually_one();
  options.add("params", params, "Settings for the parameters that each entry matches, in order.");
  options.add("momentum_schedule", momentum_schedule,
              "A factor on the top-level optimizer's momentum or beta1, by step.");
  options.add("lookahead", lookahead, "Pull the weights back towards a slow copy now and then.");
  options.add("averaging", averaging,
              "Keep a moving average of the weights; it is what is evaluated and saved.");
  options.check(
      "momentum_schedule",
      [this] {
        const bool is_off = !momentum_schedule || momentum_schedule->type() == "none";
        return is_off || optimizer.momentum().value_or(0) > 0;
      },
      "needs an optimizer with a `momentum` or `beta1` above 0");
}

void Recipe::default_length(std::int64_t total_steps) {
  schedule.default_length(total_steps);
  if (momentum_schedule) {
    momentum_schedule->default_length(total_steps);
  }
  for (ParamSpec& spec : params) {
    if (spec.schedule) {
      spec.schedule->default_length(total_steps);
    }
  }
}

ResolvedSpec resolve(const Recipe& recipe, const std::string& name) {
  ResolvedSpec resolved{.optimizer = {recipe.optimizer},
                        .schedule = {recipe.schedule},
                        .regularizer = {recipe.regularizer},
                        .constraint = {recipe.constraint}};
  for (std::size_t entry = 0; entry < recipe.params.size(); ++entry) {
    const ParamSpec& spec = recipe.params[entry];
    if (glob_matches(spec.match, name)) {
      take(resolved.lr_mult, spec.lr_mult, entry);
      take(resolved.decay_mult, spec.decay_mult, entry);
      take(resolved.frozen, spec.frozen, entry);
      take(resolved.init, spec.init, entry);
      take(resolved.optimizer, spec.optimizer, entry);
      take(resolved.schedule, spec.schedule, entry);
      take(resolved.regularizer, spec.regularizer, entry);
      take(resolved.constraint, spec.constraint, entry);
    }
  }
  return resolved;
}

void report_misfits(const Recipe& recipe, const std::vector<NamedShape>& trainable,
                    const Value& config, Problems& problems) {
  std::map<std::optional<std::size_t>, std::vector<NamedShape>> by_entry;
  for (const NamedShape& tensor : trainable) {
    if (const ResolvedSpec spec = resolve(recipe, tensor.name); !spec.frozen.value) {
      by_entry[spec.regularizer.entry].push_back(tensor);
    }
  }
  for (const auto& [entry, tensors] : by_entry) {
    try {
      resolve(recipe, tensors.front().name).regularizer.value.check(tensors);
    } catch (const InputError& error) {
      const std::string key = entry ? fmt::format("params.{}.regularizer", *entry) : "regularizer";
      problems.add(origin_of(config, key), key, error.what());
    }
  }
}

void report_unmatched(const Recipe& recipe, const std::vector<std::string>& names,
                      const Value& config, Problems& problems) {
  for (std::size_t entry = 0; entry < recipe.params.size(); ++entry) {
    const std::string& glob = recipe.params[entry].match;
    const auto matches = [&](const std::string& name) { return glob_matches(glob, name); };
    if (!glob.empty() && std::ranges::none_of(names, matches)) {
      const std::string key = fmt::format("params.{}.match", entry);
      problems.add(origin_of(config, key), key,
                   fmt::format("{} matches no parameter; {}", quote(glob), suggest(glob, names)));
    }
  }
}

}  // namespace descent
