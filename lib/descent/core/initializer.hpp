#pragma once

#include "descent/core/component.hpp"
#include "descent/core/random.hpp"
#include "descent/core/tensor.hpp"

namespace descent {

/// Gives a tensor its first values.
/// Holds any Typed struct with `void fill(const Tensor&, Random&) const`.
class Initializer : public Component {
 public:
  /// The default initializer is Xavier.
  Initializer();

  template <Typed T>
    requires requires(const T& type, const Tensor& tensor, Random& random) {
      type.fill(tensor, random);
    }
  Initializer(T initializer)
      : Component(std::in_place, std::move(initializer)),
        fill_([](const Initializer& self, const Tensor& tensor, Random& random) {
          self.held<T>().fill(tensor, random);
        }) {}

  /// The values are drawn on the CPU, wherever the tensor lies.
  void fill(const Tensor& tensor, Random random) const;

  static Registry<Initializer>& registry();

 private:
  void (*fill_)(const Initializer&, const Tensor&, Random&);
};

namespace init {

enum class Distribution : std::uint8_t { uniform, normal };
std::vector<std::string> choice_names(Distribution);

struct Constant {
  static constexpr std::string_view type = "constant";
  double value = 0;

  void declare(Options& options);
  void fill(const Tensor& tensor, Random& random) const;
};

struct Uniform {
  static constexpr std::string_view type = "uniform";
  double low = -0.05;
  double high = 0.05;

  void declare(Options& options);
  void fill(const Tensor& tensor, Random& random) const;
};

struct Normal {
  static constexpr std::string_view type = "normal";
  double mean = 0;
  double stddev = 0.05;

  void declare(Options& options);
  void fill(const Tensor& tensor, Random& random) const;
};

/// Variance gain^2 * 2 / (inputs + outputs) (Glorot and Bengio, 2010).
struct Xavier {
  static constexpr std::string_view type = "xavier";
  Distribution distribution = Distribution::uniform;
  double gain = 1;

  void declare(Options& options);
  void fill(const Tensor& tensor, Random& random) const;
};

/// Variance gain^2 * 2 / inputs (He et al., 2015).
struct He {
  static constexpr std::string_view type = "he";
  Distribution distribution = Distribution::normal;
  double gain = 1;

  void declare(Options& options);
  void fill(const Tensor& tensor, Random& random) const;
};

}  // namespace init
}  // namespace descent
