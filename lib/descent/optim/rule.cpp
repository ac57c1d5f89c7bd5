#include "descent/optim/rule.hpp"

#include "descent/optim/rules.hpp"

namespace descent {

Rule::Rule() : Rule(Adam{}) {}

Registry<Rule>& Rule::registry() {
  static auto types = Registry<Rule>()  //
                          .add<Sgd>()
                          .add<Adam>()
                          .add<AdamW>();
  return types;
}

void declare_rate_and_decay(Options& options, double& learning_rate, double& weight_decay) {
  options.add("learning_rate", learning_rate, "The size of a step.").at_least(0);
  options.add("weight_decay", weight_decay, "Decoupled decay: w *= 1 - rate * weight_decay.")
      .at_least(0);
}

void declare_moments(Options& options, double& beta1, double& beta2, double& epsilon) {
  options.add("beta1", beta1, "Share of the gradient's average that is kept.").at_least(0).below(1);
  options.add("beta2", beta2, "Share of the squared gradient's average that is kept.")
      .at_least(0)
      .below(1);
  options.add("epsilon", epsilon, "Keeps the divisor away from zero.").at_least(0);
}

}  // namespace descent
