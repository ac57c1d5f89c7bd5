#include "descent/distributed/mpi_updater.hpp"

#include <fmt/core.h>

#include <cstring>

#include "descent/core/denormals.hpp"
#include "descent/core/text.hpp"
#include "descent/kernels/elementwise.hpp"

namespace descent {
namespace {

constexpr int whole_step = 0;

void take_from_lead(const Variable& variable, Cluster& cluster) {
  const std::span<float> values = variable.value.values();
  const std::string own(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  const std::string leads = cluster.broadcast(own, 0);
  if (leads.size() != own.size()) {
    throw InputError(fmt::format("{} has another size on rank 0", quote(variable.name)));
  }
  std::memcpy(values.data(), leads.data(), leads.size());
}

}  // namespace

void MpiUpdater::set_up(Recipe recipe, const Variables& variables, OptimizerSettings settings) {
  PlainUpdater::set_up(std::move(recipe), variables, std::move(settings));
  std::size_t size = 0;
  for (const Variable& variable : variables) {
    take_from_lead(variable, cluster_);
    size += variable.trainable ? variable.value.size() : 0;
  }
  flat_ = Tensor::zeros({size});
  std::size_t offset = 0;
  for (const Variable& variable : variables) {
    if (variable.trainable) {
      places_[variable.name] = parts_.size();
      parts_.push_back({variable.name, flat_.slice(offset, variable.value.shape())});
      offset += variable.value.size();
    }
  }
}

std::size_t MpiUpdater::place_of(const Gradient& gradient) {
  const Shape& shape = optimizer().variable(gradient.name).value.shape();
  const auto place = places_.find(gradient.name);
  if (place == places_.end() || gradient.rows || gradient.value.shape() != shape) {
    throw InputError(fmt::format("{} must be trainable and have a dense gradient of the shape {}",
                                 quote(gradient.name), format_shape(shape)));
  }
  return place->second;
}

Share MpiUpdater::count(const Share& share, int purpose) {
  tally_.push_back(share.rows);
  tally_.push_back(share.rows > 0 ? share.rows * share.loss : 0);
  cluster_.sum(tally_, purpose);
  const double rows = tally_[tally_.size() - 2];
  return {.rows = rows, .loss = tally_.back() / rows, .replica = share.replica};
}

void MpiUpdater::weigh(std::size_t place, const Gradient& gradient, double weight) const {
  const Tensor& part = parts_[place].value;
  part.assign(gradient.value);
  const auto scale = [factor = static_cast<float>(weight)](float& g) { g *= factor; };
  kernels::for_each_element(Team::solo(), part.size(), scale, part.data());
}

double MpiUpdater::apply(const Gradients& gradients, const Share& share) {
  const FlushDenormals flush;
  const auto own = std::span(gradients).first(share.rows > 0 ? gradients.size() : 0);
  tally_.assign(parts_.size(), 0);
  for (const Gradient& gradient : own) {
    if (++tally_[place_of(gradient)] > 1) {
      throw InputError(fmt::format("{} has two gradients; add them up", quote(gradient.name)));
    }
  }
  const Share all = count(share, whole_step);
  if (own.size() < parts_.size()) {
    flat_.fill(0);
  }
  for (const Gradient& gradient : own) {
    weigh(place_of(gradient), gradient, share.rows / all.rows);
  }
  cluster_.sum(flat_.values(), whole_step);

  if (std::ranges::count(std::span(tally_).first(parts_.size()), 0) == 0) {
    return PlainUpdater::apply(parts_, all);
  }
  Gradients given = parts_;
  std::erase_if(given, [this](const Gradient& part) { return tally_[places_.at(part.name)] == 0; });
  return PlainUpdater::apply(given, all);
}

void MpiUpdater::apply_one(const Gradient& gradient, std::int64_t step, const Share& share) {
  const FlushDenormals flush;
  const std::size_t place = place_of(gradient);
  const int purpose = static_cast<int>(place) + 1;
  tally_.clear();
  const Share all = count(share, purpose);
  if (share.rows > 0) {
    weigh(place, gradient, share.rows / all.rows);
  } else {
    parts_[place].value.fill(0);
  }
  cluster_.sum(parts_[place].value.values(), purpose);
  PlainUpdater::apply_one(parts_[place], step, all);
}

}  // namespace descent
