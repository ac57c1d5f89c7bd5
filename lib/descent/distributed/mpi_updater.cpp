#include "descent/distributed/mpi_updater.hpp"

#include <fmt/format.h>

#include "descent/core/denormals.hpp"
#include "descent/core/text.hpp"
#include "descent/kernels/elementwise.hpp"
#include "descent/optim/accumulator.hpp"

namespace descent {
namespace {

/// The end of a tally.
enum Total : std::uint8_t { total_faults, total_rows, total_loss, totals };

/// The message of the InputError that `check` throws; empty if it passes.
template <class Check>
std::string fault_of(const Check& check) {
  try {
    check();
    return {};
  } catch (const InputError& error) {
    return error.what();
  }
}

/// Throws the lowest rank's fault on all ranks. One that threw alone and went on would be a step
/// ahead of the others from then on.
void throw_on_all_ranks(const std::string& fault, Cluster& cluster) {
  const std::size_t claim = fault.empty() ? 0 : cluster.size() - cluster.rank();
  if (const auto top = static_cast<std::size_t>(cluster.largest(static_cast<int>(claim)));
      top > 0) {
    const std::size_t rank = cluster.size() - top;
    throw InputError(fmt::format("rank {}: {}", rank, cluster.broadcast(fault, rank)));
  }
}

void require_same_as_lead(const std::string& own, Cluster& cluster) {
  const std::string leads = cluster.broadcast(own, 0);
  const std::string fault = fmt::format(
      "it has {}, but rank 0 has {}; all must have the same variables and update them in the same "
      "order",
      own, leads);
  throw_on_all_ranks(own == leads ? "" : fault, cluster);
}

std::string outline_of(const Variable& variable) {
  return fmt::format("{} {}{}{}", quote(variable.name), format_shape(variable.value.shape()),
                     variable.value.layout() == Layout::row_major ? "" : " by columns",
                     variable.trainable ? "" : " frozen");
}

}  // namespace

void MpiUpdater::set_up(Recipe recipe, const Variables& variables, OptimizerSettings settings) {
  require_same_as_lead(fmt::format("{} variables", variables.size()), cluster_);
  for (const Variable& variable : variables) {
    require_same_as_lead(outline_of(variable), cluster_);
  }
  PlainUpdater::set_up(std::move(recipe), variables, std::move(settings));
  std::size_t size = 0;
  for (const Variable& variable : variables) {
    cluster_.take_from_lead(variable.value);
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

void MpiUpdater::refuse_together(const std::function<void()>& work) {
  throw_on_all_ranks(fault_of(work), cluster_);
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

void MpiUpdater::mark(std::span<const Gradient> gradients) {
  for (const Gradient& gradient : gradients) {
    if (++tally_[place_of(gradient)] > 1) {
      throw InputError(fmt::format("{} has two gradients; add them up", quote(gradient.name)));
    }
  }
}

Share MpiUpdater::count(std::span<const Gradient> gradients, const Share& share) {
  tally_.assign(parts_.size() + totals, 0);
  const std::string fault = fault_of([&] {
    check_rows(share.rows);
    check_replica(optimizer(), share);
    mark(gradients);
  });
  const std::span<double> total = std::span(tally_).last(totals);
  total[total_faults] = fault.empty() ? 0 : 1;
  total[total_rows] = share.rows;
  total[total_loss] = share.rows > 0 ? share.rows * share.loss : 0;
  cluster_.sum(tally_);
  if (total[total_faults] > 0) {
    throw_on_all_ranks(fault, cluster_);
  }
  return {.rows = total[total_rows],
          .loss = total[total_loss] / total[total_rows],
          .replica = share.replica};
}

void MpiUpdater::weigh(std::size_t place, const Gradient& gradient, double weight) const {
  const Tensor& part = parts_[place].value;
  part.assign(gradient.value);
  const auto scale = [factor = static_cast<float>(weight)](float& g) { g *= factor; };
  kernels::for_each_element(ThreadPool::solo(), part.size(), scale, part.data());
}

MpiUpdater::Reduced MpiUpdater::reduce(const Gradients& gradients, const Share& share) {
  const FlushDenormals flush;
  const auto own = std::span(gradients).first(share.rows > 0 ? gradients.size() : 0);
  const Share all = count(own, share);
  if (own.size() < parts_.size()) {
    flat_.fill(0);
  }
  for (const Gradient& gradient : own) {
    weigh(place_of(gradient), gradient, share.rows / all.rows);
  }
  cluster_.sum(flat_.values());

  if (std::ranges::count(std::span(tally_).first(parts_.size()), 0) == 0) {
    return {parts_, all};
  }
  given_ = parts_;
  std::erase_if(given_,
                [this](const Gradient& part) { return tally_[places_.at(part.name)] == 0; });
  return {given_, all};
}

void MpiUpdater::apply_one(const Gradient& gradient, std::int64_t step, const Share& share) {
  const FlushDenormals flush;
  require_same_as_lead(fmt::format("{} at step {}", quote(gradient.name), step), cluster_);
  const Share all = count({&gradient, 1}, share);
  const std::size_t place = place_of(gradient);
  if (share.rows > 0) {
    weigh(place, gradient, share.rows / all.rows);
  } else {
    parts_[place].value.fill(0);
  }
  cluster_.sum(parts_[place].value.values());
  PlainUpdater::apply_one(parts_[place], step, all);
}

}  // namespace descent
