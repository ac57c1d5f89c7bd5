#pragma once

#include <cstdint>

#include "descent/core/component.hpp"

// The options of the layers that turn each input into a short vector of its own.
namespace descent {
namespace embedding {

struct None {
  static constexpr std::string_view type = "none";

  void declare(Options&) {}
};

struct PiecewiseLinear {
  static constexpr std::string_view type = "piecewise_linear";
  std::int64_t bins = 48;
  std::int64_t width = 8;

  void declare(Options& options);
};

struct Periodic {
  static constexpr std::string_view type = "periodic";
  std::int64_t frequencies = 16;
  double sigma = 0.1;
  std::int64_t width = 8;

  void declare(Options& options);
};

}  // namespace embedding

/// Holds one of the structs in the namespace `embedding`.
class NumberEmbedding : public Component {
 public:
  NumberEmbedding() : NumberEmbedding(embedding::None{}) {}

  template <Typed T>
  NumberEmbedding(T options) : Component(std::in_place, std::move(options)) {}

  static const Registry<NumberEmbedding>& registry();
};

struct CategoryEmbedding {
  std::int64_t width = 8;
  std::int64_t min_categories = 1;

  void declare(Options& options);
};

}  // namespace descent
