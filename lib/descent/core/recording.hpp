#pragma once

#include <span>
#include <vector>

#include "descent/core/operation.hpp"

namespace descent {

/// Operations that wait in a GPU's queue, in the order in which they were asked for.
struct Recording {
  /// It has no padding, so its bytes can be compared.
  struct Item {
    const OperationKind* kind;
    Grid grid;
    /// Where its struct lies among the `arguments`.
    std::size_t offset;
    std::uint32_t first_access;
    std::uint32_t access_count;
  };

  /// Places of items in a recording, which the same threads run one after the other. All have the
  /// same grid, and each row of one depends only on the same row of those before it.
  using Chain = std::vector<std::size_t>;

  /// Chains that touch none of each other's results, so that they can run at once.
  using Stage = std::vector<Chain>;

  std::vector<Item> items;
  std::vector<Access> accesses;
  /// From one training step to the next, only these change: the rate, the rows, the random keys.
  std::vector<std::byte> arguments;

  std::span<const Access> accesses_of(const Item& item) const {
    return std::span(accesses).subspan(item.first_access, item.access_count);
  }
};

inline constexpr std::size_t max_chain_length = 16;

/// Groups the items into as few stages as their inputs allow, since a GPU pays for each stage, and
/// hardly for each item. Running the stages in order gives what running the items in order would.
/// A chain whose result is not needed at once goes to the emptiest stage that it can.
std::vector<Recording::Stage> stages_of(const Recording& recording);

/// Whether the access meets one of the stage's, and either of the two writes.
bool conflicts_with(const Recording& recording, const Access& access,
                    const Recording::Stage& stage);

}  // namespace descent
