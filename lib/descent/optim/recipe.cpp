#include "descent/optim/recipe.hpp"

namespace descent {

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

}  // namespace descent
