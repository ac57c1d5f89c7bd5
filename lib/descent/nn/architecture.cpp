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
  options.add("number_embedding", number_embedding, "Turns each numeric input into a vector.");
  options.add("category_embedding", category_embedding,
              "Gives each category a learned vector in place of its one-hot input.");
  options.add("input_scale", input_scale, "Learn a factor for each numeric or embedded input.");
  options.add("layer_norm", layer_norm, "Normalize each hidden layer before its activation.");
  options.add("residual", residual,
              "A hidden layer as wide as the one before adds its input to its output.");
  options.add("learned_slope", learned_slope,
              "Each unit learns how far to straighten its activation.");
  options
      .add("heads", heads,
           "An ensemble of networks that share nearly all weights; each row trains one.")
      .at_least(1)
      .at_most(1000);
  options.add("extrapolate", extrapolate,
              "In a regression, continue each number's linear trend beyond its training range.");
}

}  // namespace descent
