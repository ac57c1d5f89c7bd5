#include "descent/optim/resolved_spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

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

bool ResolvedSpec::keeps_own_average() const {
  const std::vector<SlotSpec> slots = optimizer.value.slots();
  return std::ranges::count(slots, "average_count", &SlotSpec::name) > 0 &&
         std::ranges::count(slots, "average", &SlotSpec::name) > 0;
}

std::string find_conflict(const Recipe& recipe, const std::string& name) {
  const ResolvedSpec spec = resolve(recipe, name);
  if (!spec.keeps_own_average() ||
      (!recipe.lookahead &&
       std::ranges::all_of(spec.constraint.value, &Constraint::limits_gradients))) {
    return {};
  }
  return fmt::format(
      "{} sets the weights of {} anew at each step, so {} would have no effect; remove it",
      spec.optimizer.value.type(), quote(name),
      recipe.lookahead ? "lookahead" : "a constraint on values");
}

void report_misfits(const Recipe& recipe, const std::vector<NamedShape>& trainable,
                    const Value& config, Problems& problems) {
  std::map<std::optional<std::size_t>, std::vector<NamedShape>> by_entry;
  for (const NamedShape& tensor : trainable) {
    if (const ResolvedSpec spec = resolve(recipe, tensor.name); !spec.frozen.value) {
      by_entry[spec.regularizer.entry].push_back(tensor);
    }
  }
  for (const NamedShape& tensor : trainable) {
    if (const std::string conflict = find_conflict(recipe, tensor.name); !conflict.empty()) {
      problems.add(origin_of(config, "optimizer"), "optimizer", conflict);
      break;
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
