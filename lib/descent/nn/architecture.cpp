#include "descent/nn/architecture.hpp"

namespace descent {

void Architecture::declare(Options& options) {
  options.add("hidden", hidden, "The hidden layers' widths; [] is a linear model.")
      .at_least(1)
      .at_most(1e9);
  options.add("activation", activation, "The function after each hidden layer.");
  options.add("dropout", dropout, "The share of hidden units that each training row goes without.")
      .at_least(0)
      .below(1);
  options.add("init", init, "How the layers' weights start. Biases start at zero.");
}

}  // namespace descent
