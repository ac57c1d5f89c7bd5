#include "descent/optim/rules/parts.hpp"

namespace descent {
namespace {

void declare_epsilon(Options& options, double& epsilon) {
  options.add("epsilon", epsilon, "Keeps the divisor away from zero.").at_least(0);
}

}  // namespace

void declare_moments(Options& options, double& beta1, double& beta2, double& epsilon) {
  options.add("beta1", beta1, "Share of the gradient's average that is kept.").at_least(0).below(1);
  options.add("beta2", beta2, "Share of the squared gradient's average that is kept.")
      .at_least(0)
      .below(1);
  declare_epsilon(options, epsilon);
}

void declare_accumulator(Options& options, double& epsilon, double& initial,
                         bool& epsilon_in_sqrt) {
  declare_epsilon(options, epsilon);
  options
      .add("initial_accumulator", initial,
           "The initial value of the accumulated squared gradients.")
      .at_least(0);
  options.add("epsilon_in_sqrt", epsilon_in_sqrt,
              "Add epsilon under the root, as Keras and TF.js do.");
}

void declare_velocity(Options& options, double& momentum, bool& lr_in_momentum) {
  options.add("momentum", momentum, "Share of the velocity that is kept.").at_least(0).below(1);
  options.add("lr_in_momentum", lr_in_momentum,
              "Multiply the gradient by the learning rate before it is added to the velocity, as "
              "Caffe and Keras do.");
}

}  // namespace descent
