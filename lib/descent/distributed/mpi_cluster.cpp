#include "descent/distributed/mpi_cluster.hpp"

#include <array>
#include <type_traits>

#include "descent/distributed/mpi_updater.hpp"
#include "descent/distributed/wire.hpp"

namespace descent {
namespace {

/// A roll call takes the largest of each. A number that is also sent negated shows any
/// disagreement.
enum Row : std::uint8_t { has_concluded, top_purpose, top_negated_purpose, top_number, answers };

constexpr std::int64_t asks_largest = -1;
constexpr std::int64_t asks_broadcast = -2;

template <class Number>
std::int64_t purpose_of_sum(std::span<Number> numbers) {
  return static_cast<std::int64_t>(numbers.size() * 2 + (std::is_same_v<Number, double> ? 1 : 0));
}

}  // namespace

MpiCluster::MpiCluster()
    : wire_(std::make_unique<Wire>()), rank_(wire_->rank()), size_(wire_->size()) {
  const CoreSet own = allowed_cores();
  for (const CoreSet& cores : wire_->gather_on_machine(own)) {
    ++neighbours_;
    sharers_ += (cores & own).any() ? 1 : 0;
  }
}

MpiCluster::~MpiCluster() {
  const bool is_unwinding = std::uncaught_exceptions() > 0;
  conclude({is_unwinding ? 1 : 0, "rank " + std::to_string(rank_) + " left the job"});
}

std::unique_ptr<Updater> MpiCluster::make_updater() { return std::make_unique<MpiUpdater>(*this); }

int MpiCluster::call_roll(std::int64_t purpose, int number) {
  std::array<std::int64_t, answers> roll{0, purpose, -purpose, number};
  if (!outcome_) {
    wire_->largest(roll);
  }
  if (roll[has_concluded] != 0) {
    settle(std::nullopt);
  }
  if (outcome_) {
    throw JobEnded(*outcome_);
  }
  if (roll[top_purpose] != -roll[top_negated_purpose]) {
    throw InputError(
        "the ranks ask for different things; all must have the same variables and update "
        "them in the same order");
  }
  return static_cast<int>(roll[top_number]);
}

void MpiCluster::settle(const std::optional<Outcome>& own) {
  const auto size = static_cast<std::int64_t>(size_);
  std::int64_t claim = 0;
  if (own) {
    claim = (own->status != 0 ? 2 : 1) * size - static_cast<std::int64_t>(rank_);
  }
  wire_->largest({&claim, 1});
  const auto speaker = static_cast<std::size_t>((2 * size - claim) % size);
  const Outcome said = own.value_or(Outcome{});
  const int status = std::stoi(wire_->broadcast(std::to_string(said.status), speaker));
  outcome_ = {status, wire_->broadcast(said.message, speaker)};
}

Outcome MpiCluster::conclude(Outcome own) {
  if (!outcome_) {
    std::array<std::int64_t, answers> roll{1, 0, 0, 0};
    wire_->largest(roll);
    settle(own);
  }
  return *outcome_;
}

std::string MpiCluster::broadcast(std::string bytes, std::size_t root) {
  call_roll(asks_broadcast);
  return wire_->broadcast(std::move(bytes), root);
}

int MpiCluster::largest(int number) { return call_roll(asks_largest, number); }

void MpiCluster::sum(std::span<float> numbers) {
  call_roll(purpose_of_sum(numbers));
  wire_->sum(numbers);
}

void MpiCluster::sum(std::span<double> numbers) {
  call_roll(purpose_of_sum(numbers));
  wire_->sum(numbers);
}

}  // namespace descent
