#include "descent/optim/recipe.hpp"

#include <algorithm>

#include "descent/optim/rules/lbfgs.hpp"

namespace descent {
namespace {

bool is_lbfgs(const Rule& rule) { return rule.get_if<Lbfgs>() != nullptr; }

/// A line search moves all weights along one direction, and needs the loss to follow its gradient.
void declare_lbfgs_limits(const Recipe& recipe, Options& options) {
  const auto refuse = [&](std::string_view key, auto is_set, std::string_view message) {
    options.check(
        key, [&recipe, is_set] { return !is_lbfgs(recipe.optimizer) || !is_set(recipe); }, message);
  };
  const auto constrains = [](const Constraints& all) {
    return std::ranges::any_of(all, [](const Constraint& one) { return one.type() != "none"; });
  };
  const auto steers = [=](const ParamSpec& spec) {
    return spec.optimizer || spec.schedule || spec.lr_mult.value_or(1) != 1 ||
           (spec.constraint && constrains(*spec.constraint));
  };
  constexpr std::string_view upsets = "would upset the line search of lbfgs; remove one of the two";
  refuse("sam", [](const Recipe& of) { return of.sam.has_value(); }, upsets);
  refuse("lookahead", [](const Recipe& of) { return of.lookahead.has_value(); }, upsets);
  refuse("constraint", [=](const Recipe& of) { return constrains(of.constraint); }, upsets);
  refuse(
      "params", [=](const Recipe& of) { return std::ranges::any_of(of.params, steers); },
      "lbfgs moves all parameters together, so an entry can set only `frozen`, `init`, "
      "`regularizer` and `decay_mult`");
  const auto names_lbfgs = [](const ParamSpec& spec) {
    return spec.optimizer && is_lbfgs(*spec.optimizer);
  };
  options.check(
      "params", [&recipe, names_lbfgs] { return std::ranges::none_of(recipe.params, names_lbfgs); },
      "lbfgs moves all parameters together; make it the top-level optimizer, and freeze the "
      "others");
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
  options.add("sam", sam, "Sharpness-aware minimization: take each gradient a little uphill.");
  declare_lbfgs_limits(*this, options);
  options.check(
      "momentum_schedule",
      [this] {
        const bool is_off = !momentum_schedule || momentum_schedule->type() == "none";
        return is_off || optimizer.momentum().value_or(0) > 0;
      },
      "needs an optimizer with a `momentum` or `beta1` above 0");
}

bool Recipe::uses_lbfgs() const { return is_lbfgs(optimizer); }

std::vector<std::pair<std::string, Schedule*>> Recipe::schedules() {
  std::vector<std::pair<std::string, Schedule*>> all{{"schedule", &schedule}};
  if (momentum_schedule) {
    all.emplace_back("momentum_schedule", &*momentum_schedule);
  }
  for (std::size_t entry = 0; entry < params.size(); ++entry) {
    if (std::optional<Schedule>& own = params[entry].schedule) {
      all.emplace_back("params." + std::to_string(entry) + ".schedule", &*own);
    }
  }
  return all;
}

void Recipe::fix_lengths(RunLength run) {
  for (const auto& [key, each] : schedules()) {
    each->fix_lengths(run);
  }
}

}  // namespace descent
