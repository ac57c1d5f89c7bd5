#include "descent/optim/rules/lbfgs.hpp"

#include <cmath>
#include <deque>

#include "descent/core/error.hpp"
#include "descent/kernels/reduction.hpp"
#include "descent/optim/line_search.hpp"

namespace descent {
namespace {

/// The elements of all tensors, one after the other. The search runs on the CPU, wherever they lie.
using Flat = std::vector<float>;

double dot_of(const Flat& a, const Flat& b) {
  return kernels::sum_in_lanes<double>(a.size(),
                                       [&](std::size_t i) { return double{a[i]} * b[i]; });
}

/// a + factor * b.
Flat plus_multiple(Flat a, double factor, const Flat& b) {
  const auto add = [by = static_cast<float>(factor)](float& x, float y) { x += by * y; };
  kernels::for_each_element(ThreadPool::solo(), a.size(), add, a.data(), b.data());
  return a;
}

double largest_of(const Flat& numbers) {
  float largest = 0;
  for (const float number : numbers) {
    largest = std::max(largest, std::abs(number));
  }
  return largest;
}

/// `part_of(tensor)` gives the address, on its device, of as many floats as the tensor has.
template <class PartOf>
Flat gather(std::span<const Update> tensors, const PartOf& part_of) {
  Flat flat;
  for (const Update& tensor : tensors) {
    const std::size_t size = tensor.value.size();
    flat.resize(flat.size() + size);
    Device().copy(flat.data() + flat.size() - size, tensor.value.device(), part_of(tensor),
                  size * sizeof(float));
  }
  return flat;
}

template <class PartOf>
void scatter(const Flat& flat, std::span<const Update> tensors, const PartOf& part_of) {
  const float* next = flat.data();
  for (const Update& tensor : tensors) {
    tensor.value.device().copy(part_of(tensor), Device(), next,
                               tensor.value.size() * sizeof(float));
    next += tensor.value.size();
  }
}

float* values_of(const Update& tensor) { return tensor.value.address(); }
float* gradient_of(const Update& tensor) { return tensor.gradient.address(); }

auto slot_row(std::string_view name, std::size_t row) {
  return
      [=](const Update& tensor) { return tensor.slot(name).address() + row * tensor.value.size(); };
}

/// The newest moves s and the gradient's changes y, which stand for the inverse Hessian.
class CurvatureHistory {
 public:
  CurvatureHistory(std::span<const Update> tensors, std::size_t capacity) : capacity_(capacity) {
    for (std::size_t row = 0; row < capacity; ++row) {
      add(gather(tensors, slot_row("moves", row)), gather(tensors, slot_row("changes", row)));
    }
  }

  void save(std::span<const Update> tensors) const {
    for (const Update& tensor : tensors) {
      tensor.slot("moves").fill(0);
    }
    for (std::size_t row = 0; row < pairs_.size(); ++row) {
      scatter(pairs_[row].s, tensors, slot_row("moves", row));
      scatter(pairs_[row].y, tensors, slot_row("changes", row));
    }
  }

  bool empty() const { return pairs_.empty(); }

  /// Leaves out a pair without positive curvature, such as an unused row of the slots.
  void add(Flat s, Flat y) {
    if (const double curvature = dot_of(s, y); curvature > 1e-10) {
      pairs_.push_back({std::move(s), std::move(y), curvature});
    }
    if (pairs_.size() > capacity_) {
      pairs_.pop_front();
    }
  }

  /// -H g, by the two-loop recursion.
  Flat direction(const Flat& gradient) const {
    Flat q = plus_multiple(Flat(gradient.size()), -1, gradient);
    std::vector<double> alphas(pairs_.size());
    for (std::size_t i = pairs_.size(); i-- > 0;) {
      alphas[i] = dot_of(pairs_[i].s, q) / pairs_[i].curvature;
      q = plus_multiple(std::move(q), -alphas[i], pairs_[i].y);
    }
    if (!empty()) {
      const Pair& newest = pairs_.back();
      q = plus_multiple(Flat(q.size()), newest.curvature / dot_of(newest.y, newest.y), q);
    }
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      const double beta = dot_of(pairs_[i].y, q) / pairs_[i].curvature;
      q = plus_multiple(std::move(q), alphas[i] - beta, pairs_[i].s);
    }
    return q;
  }

 private:
  struct Pair {
    Flat s;
    Flat y;
    double curvature;
  };

  std::size_t capacity_;
  std::deque<Pair> pairs_;
};

}  // namespace

void Lbfgs::declare(Options& options) {
  options.add("learning_rate", learning_rate, "The length that each line search tries first.")
      .at_least(0);
  options.add("history", history, "How many past moves estimate the curvature.")
      .at_least(1)
      .at_most(1000);
  options.add("max_iterations", max_iterations, "Line searches in one step.").at_least(1);
  options
      .add("gradient_tolerance", gradient_tolerance,
           "A step ends once no element of the gradient is larger than this.")
      .at_least(0);
  options
      .add("change_tolerance", change_tolerance,
           "A step ends once the loss or the weights change by less than this.")
      .at_least(0);
}

std::vector<SlotSpec> Lbfgs::slots() const {
  const auto stacked = [rows = static_cast<std::size_t>(history)](const Shape& shape) {
    return Shape{rows, element_count(shape)};
  };
  return {{.name = "moves", .shape_for = stacked}, {.name = "changes", .shape_for = stacked}};
}

void Lbfgs::update(const Update&) {
  throw InputError("lbfgs evaluates the loss several times in a step; call minimize");
}

void Lbfgs::minimize(std::span<const Update> tensors, double loss, const Evaluate& evaluate) const {
  CurvatureHistory curvature(tensors, history);
  detail::LinePoint here{.loss = loss, .gradient = gather(tensors, gradient_of)};
  for (std::int64_t iteration = 0; iteration < max_iterations; ++iteration) {
    const Flat values = gather(tensors, values_of);
    const Flat direction = curvature.direction(here.gradient);
    here.length = 0;
    here.slope = dot_of(here.gradient, direction);
    if (largest_of(here.gradient) <= gradient_tolerance || here.slope > -change_tolerance) {
      break;
    }
    const auto point_at = [&](double length) {
      scatter(plus_multiple(values, length, direction), tensors, values_of);
      detail::LinePoint point{.length = length, .loss = evaluate()};
      point.gradient = gather(tensors, gradient_of);
      point.slope = dot_of(point.gradient, direction);
      return point;
    };
    // Without a curvature to scale it, the first try moves the weights by 1 in all, at most.
    const auto total = kernels::sum_in_lanes<double>(
        direction.size(), [&](std::size_t i) { return std::abs(direction[i]); });
    const double first = tensors.front().rate * (curvature.empty() ? std::min(1.0, 1 / total) : 1);
    const double min_length = change_tolerance / largest_of(direction);
    detail::LinePoint next = detail::strong_wolfe_search(point_at, here, first, min_length);
    scatter(plus_multiple(values, next.length, direction), tensors, values_of);
    curvature.add(plus_multiple(Flat(values.size()), next.length, direction),
                  plus_multiple(next.gradient, -1, here.gradient));
    if (next.length <= min_length || here.loss - next.loss < change_tolerance) {
      break;
    }
    here = std::move(next);
  }
  curvature.save(tensors);
}

}  // namespace descent
