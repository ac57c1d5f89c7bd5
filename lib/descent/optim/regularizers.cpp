#include "descent/optim/regularizers.hpp"

#include <fmt/format.h>

#include <cmath>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/kernels/total.hpp"
#include "descent/optim/tensor_lines.hpp"

namespace descent {

Regularizer::Regularizer() : Regularizer(regularizer::None{}) {}

Registry<Regularizer>& Regularizer::registry() {
  static auto types = Registry<Regularizer>()
                          .add<regularizer::None>()
                          .add<regularizer::L2>()
                          .add<regularizer::L1>()
                          .add<regularizer::ElasticNet>()
                          .add<regularizer::GroupLasso>();
  return types;
}

double Regularizer::penalty(Targets targets, Clock clock) const {
  if (penalty_ == nullptr) {
    throw InputError(
        fmt::format("lbfgs needs the value of the regularizer {}; give it `double penalty(Targets, "
                    "Clock) const`",
                    type()));
  }
  return penalty_(*this, targets, clock);
}

namespace regularizer {

struct AddElasticGradient {
  float l1;
  float l2;

  DESCENT_HOST_DEVICE void operator()(float w, float& g) const {
    g += l2 * w + (w == 0 ? 0 : std::copysign(l1, w));
  }
};

struct ElasticPenalty {
  double l1;
  double l2;

  DESCENT_HOST_DEVICE double operator()(double w) const {
    return l1 * std::abs(w) + l2 * w * w / 2;
  }
};

struct AddGroupSquares {
  TensorLines groups;
  bool continues;

  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, std::span<double> squares,
                                      ConstMatrix weights) const {
    const double sum = lanes.accumulate(
        continues ? squares[0] : 0, groups.length,
        [&](std::size_t i) { return kernels::Square()(groups.at(weights, lanes.row, i)); });
    lanes.set(squares, [=](std::size_t) { return sum; });
  }
};

struct AddGroupGradient {
  TensorLines groups;
  double strength;

  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, std::span<const double> squares,
                                      ConstMatrix weights, Matrix gradient) const {
    const double scale = squares[0] > 0 ? strength / std::sqrt(squares[0]) : 0;
    lanes.each(groups.length, [&](std::size_t i) {
      groups.at(gradient, lanes.row, i) +=
          static_cast<float>(scale * groups.at(weights, lanes.row, i));
    });
  }
};

struct Root {
  DESCENT_HOST_DEVICE double operator()(double squares) const { return std::sqrt(squares); }
};

namespace {

void declare_coefficient(Options& options, double& coefficient) {
  options.add("coefficient", coefficient, "The penalty's strength.").at_least(0);
}

std::size_t group_count(const Shape& shape, Groups groups) {
  const std::size_t rows = shape.empty() ? 1 : shape.front();
  return groups == Groups::rows || rows == 0 ? rows : element_count(shape) / rows;
}

TensorLines lines_of(const Target& target, Groups groups) {
  return groups == Groups::rows ? TensorLines::rows_of(target.value)
                                : TensorLines::columns_of(target.value);
}

/// Calls `use(squares, first)` with the sums of squares over the joined tensors, for some groups
/// from `first` on, until all have been.
template <class Use>
void with_group_squares(Targets joined, Groups groups, const Use& use) {
  const Device& device = joined.front().value.device();
  const std::size_t count = group_count(joined.front().value.shape(), groups);
  // A step on the CPU allocates nothing, so the groups go through a buffer of a fixed size.
  std::array<double, 512> on_cpu{};
  const DeviceArray<double> on_gpu =
      device.is_cpu() ? DeviceArray<double>() : DeviceArray<double>(count, device);
  const std::span<double> buffer =
      device.is_cpu() ? std::span<double>(on_cpu) : std::span(on_gpu.data(), count);
  for (std::size_t first = 0; first < count; first += buffer.size()) {
    const auto squares = as_column(buffer.first(std::min(buffer.size(), count - first)));
    for (const Target& target : joined) {
      if (target.value.device() != device) {
        throw InputError("the tensors that group_lasso joins must lie on one device");
      }
      const TensorLines lines = lines_of(target, groups);
      kernels::Executor(device).for_rows(
          squares.rows, lines.length, AddGroupSquares{lines, &target != joined.data()}, squares,
          kernels::whole(read_only(lines.from(target.value, first))));
    }
    use(read_only(squares), first);
  }
}

double group_norms(Targets joined, Groups groups) {
  const double decay_mult = joined.front().decay_mult;
  if (std::ranges::any_of(joined,
                          [=](const Target& one) { return one.decay_mult != decay_mult; })) {
    throw InputError("under lbfgs, the tensors that group_lasso joins need the same decay_mult");
  }
  kernels::Total norms;
  with_group_squares(joined, groups, [&](MatrixView<const double> squares, std::size_t) {
    norms.add(joined.front().value.device(), squares.rows, Root(), squares.data);
  });
  return decay_mult * norms.value();
}

void add_group_gradients(Targets joined, Groups groups, double coefficient) {
  with_group_squares(joined, groups, [&](MatrixView<const double> squares, std::size_t first) {
    for (const Target& target : joined) {
      const TensorLines lines = lines_of(target, groups);
      kernels::Executor(target.value.device())
          .for_rows(squares.rows, lines.length,
                    AddGroupGradient{lines, coefficient * target.decay_mult}, squares,
                    kernels::whole(read_only(lines.from(target.value, first))),
                    kernels::whole(lines.from(target.gradient, first)));
    }
  });
}

}  // namespace

void L2::declare(Options& options) { declare_coefficient(options, coefficient); }

void L2::add_gradient(Targets targets, Clock clock) const {
  ElasticNet{.coefficient = coefficient, .l1_ratio = 0}.add_gradient(targets, clock);
}

double L2::penalty(Targets targets, Clock clock) const {
  return ElasticNet{.coefficient = coefficient, .l1_ratio = 0}.penalty(targets, clock);
}

void L1::declare(Options& options) { declare_coefficient(options, coefficient); }

void L1::add_gradient(Targets targets, Clock clock) const {
  ElasticNet{.coefficient = coefficient, .l1_ratio = 1}.add_gradient(targets, clock);
}

double L1::penalty(Targets targets, Clock clock) const {
  return ElasticNet{.coefficient = coefficient, .l1_ratio = 1}.penalty(targets, clock);
}

void ElasticNet::declare(Options& options) {
  declare_coefficient(options, coefficient);
  options.add("l1_ratio", l1_ratio, "The share of l1; the rest is l2.").at_least(0).at_most(1);
}

void ElasticNet::add_gradient(Targets targets, Clock) const {
  for (const Target& target : targets) {
    const auto l1 = static_cast<float>(coefficient * target.decay_mult * l1_ratio);
    const auto l2 = static_cast<float>(coefficient * target.decay_mult * (1 - l1_ratio));
    kernels::Executor(target.value.device())
        .map(target.value.size(), AddElasticGradient{l1, l2}, kernels::reads(target.value),
             kernels::writes(target.gradient));
  }
}

double ElasticNet::penalty(Targets targets, Clock) const {
  kernels::Total sum;
  for (const Target& target : targets) {
    sum.add(target.value.device(), target.value.size(),
            ElasticPenalty{target.decay_mult * l1_ratio, target.decay_mult * (1 - l1_ratio)},
            kernels::reads(target.value));
  }
  return coefficient * sum.value();
}

std::vector<std::string> choice_names(Groups) { return {"rows", "columns"}; }

void GroupLasso::declare(Options& options) {
  declare_coefficient(options, coefficient);
  options.add("groups", groups,
              "Whether a group is a row of a weight (one unit) or a column (one input).");
  options.add(
      "together", together,
      "Form one group from the same row or column of all the tensors that are regularized.");
}

Reach GroupLasso::reach() const {
  if (together) {
    return Reach::tensors;
  }
  return groups == Groups::rows ? Reach::row : Reach::tensor;
}

void GroupLasso::check(const std::vector<NamedShape>& tensors) const {
  for (const auto& [name, shape] : tensors) {
    const std::size_t expected = group_count(tensors.front().shape, groups);
    if (together && group_count(shape, groups) != expected) {
      throw InputError(
          fmt::format("group_lasso with `together` needs as many {} in each tensor, but {} has {} "
                      "and {} has {}; "
                      "put it in a `params` entry that matches only tensors that fit",
                      name_of(groups), quote(tensors.front().name), expected, quote(name),
                      group_count(shape, groups)));
    }
  }
}

void GroupLasso::add_gradient(Targets targets, Clock) const {
  const std::size_t joined = together ? targets.size() : 1;
  for (std::size_t first = 0; first < targets.size(); first += joined) {
    add_group_gradients(targets.subspan(first, joined), groups, coefficient);
  }
}

double GroupLasso::penalty(Targets targets, Clock) const {
  const std::size_t joined = together ? targets.size() : 1;
  double sum = 0;
  for (std::size_t first = 0; first < targets.size(); first += joined) {
    sum += group_norms(targets.subspan(first, joined), groups);
  }
  return coefficient * sum;
}

}  // namespace regularizer
}  // namespace descent
