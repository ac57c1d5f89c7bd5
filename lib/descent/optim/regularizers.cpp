#include "descent/optim/regularizers.hpp"

#include <fmt/format.h>

#include <cmath>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/kernels/elementwise.hpp"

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
namespace {

void declare_coefficient(Options& options, double& coefficient) {
  options.add("coefficient", coefficient, "The penalty's strength.").at_least(0);
}

std::size_t group_count(const Shape& shape, Groups groups) {
  const std::size_t rows = shape.empty() ? 1 : shape.front();
  return groups == Groups::rows || rows == 0 ? rows : element_count(shape) / rows;
}

/// Calls `visit(weight, gradient)` for each element of one of the target's groups.
template <class Visit>
void for_group(const Target& target, Groups groups, std::size_t group, const Visit& visit) {
  const bool by_row = groups == Groups::rows;
  const std::size_t size = by_row ? target.value.cols() : target.value.rows();
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t row = by_row ? group : i;
    const std::size_t col = by_row ? i : group;
    visit(target.value(row, col), target.gradient(row, col));
  }
}

double group_squares(Targets joined, Groups groups, std::size_t group) {
  double squares = 0;
  for (const Target& target : joined) {
    for_group(target, groups, group, [&](double w, float&) { squares += w * w; });
  }
  return squares;
}

double group_norms(Targets joined, Groups groups) {
  const double decay_mult = joined.front().decay_mult;
  if (std::ranges::any_of(joined,
                          [=](const Target& one) { return one.decay_mult != decay_mult; })) {
    throw InputError("under lbfgs, the tensors that group_lasso joins need the same decay_mult");
  }
  double sum = 0;
  for (std::size_t group = 0; group < group_count(joined.front().value.shape(), groups); ++group) {
    sum += std::sqrt(group_squares(joined, groups, group));
  }
  return decay_mult * sum;
}

void add_group_gradients(Targets joined, Groups groups, double coefficient) {
  const std::size_t count = group_count(joined.front().value.shape(), groups);
  for (std::size_t group = 0; group < count; ++group) {
    const double squares = group_squares(joined, groups, group);
    for (const Target& target : joined) {
      const double scale = squares > 0 ? coefficient * target.decay_mult / std::sqrt(squares) : 0;
      for_group(target, groups, group,
                [=](double w, float& g) { g += static_cast<float>(scale * w); });
    }
  }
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
    const auto add = [=](float w, float& g) { g += l2 * w + (w == 0 ? 0 : std::copysign(l1, w)); };
    kernels::for_each_element(Team::solo(), target.value.size(), add, target.value.data(),
                              target.gradient.data());
  }
}

double ElasticNet::penalty(Targets targets, Clock) const {
  double sum = 0;
  for (const Target& target : targets) {
    for (const double w : target.value.values()) {
      sum += target.decay_mult * (l1_ratio * std::abs(w) + (1 - l1_ratio) * w * w / 2);
    }
  }
  return coefficient * sum;
}

std::vector<std::string> choice_names(Groups) { return {"rows", "columns"}; }

void GroupLasso::declare(Options& options) {
  declare_coefficient(options, coefficient);
  options.add("groups", groups, "A weight's rows are its units, its columns their inputs.");
  options.add("together", together, "Join the same row or column of all the tensors under it.");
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
