#include "descent/nn/embeddings.hpp"

namespace descent {
namespace {

void declare_width(Options& options, std::int64_t& width) {
  options.add("width", width, "How many numbers each input becomes.").at_least(1).at_most(1e4);
}

}  // namespace

void embedding::PiecewiseLinear::declare(Options& options) {
  options
      .add("bins", bins,
           "The most linear pieces for each input. They are cut at the training rows' quantiles.")
      .at_least(1)
      .at_most(1e5);
  declare_width(options, width);
}

void embedding::Periodic::declare(Options& options) {
  options.add("frequencies", frequencies, "How many learned waves each input has.")
      .at_least(1)
      .at_most(1e4);
  options
      .add("sigma", sigma, "The standard deviation of the initial frequencies, in cycles per unit.")
      .above(0);
  declare_width(options, width);
}

const Registry<NumberEmbedding>& NumberEmbedding::registry() {
  static const auto types = Registry<NumberEmbedding>()
                                .add<embedding::None>()
                                .add<embedding::PiecewiseLinear>()
                                .add<embedding::Periodic>();
  return types;
}

void CategoryEmbedding::declare(Options& options) {
  declare_width(options, width);
  options.add("min_categories", min_categories, "A column with fewer categories stays one-hot.")
      .at_least(1);
}

}  // namespace descent
