#include "descent/optim/rule.hpp"

#include "descent/optim/rules.hpp"

namespace descent {

Rule::Rule() : Rule(Adam{}) {}

Registry<Rule>& Rule::registry() {
  static auto types = Registry<Rule>()
                          .add<Sgd>()
                          .add<Momentum>()
                          .add<Nesterov>()
                          .add<Adagrad>()
                          .add<RmsProp>()
                          .add<Adadelta>()
                          .add<Adam>()
                          .add<AdamW>()
                          .add<Adamax>()
                          .add<NAdam>()
                          .add<RAdam>()
                          .add<Lion>()
                          .add<Lamb>()
                          .add<Muon>()
                          .add<ScheduleFreeAdamW>()
                          .add<AdEMAMix>()
                          .add<Adafactor>()
                          .add<Ftrl>()
                          .add<Prodigy>()
                          .add<Soap>()
                          .add<Lbfgs>();
  return types;
}

void declare_rate_and_decay(Options& options, double& learning_rate, double& weight_decay) {
  options.add("learning_rate", learning_rate, "The size of a step.").at_least(0);
  options.add("weight_decay", weight_decay, "Decoupled decay: w *= 1 - rate * weight_decay.")
      .at_least(0);
}

}  // namespace descent
