#include "descent/core/recording.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace descent {
namespace {

/// How long an item must wait for an earlier one, from the weakest.
enum class Dependence : std::uint8_t { none, same_row, whole };

std::uintptr_t end_of(const Access& access) {
  return access.address + (access.rows - 1) * access.stride_bytes + access.row_bytes;
}

bool conflict(const Access& one, const Access& other) {
  return (one.writes | other.writes) != 0 && one.address < end_of(other) &&
         other.address < end_of(one);
}

/// Whether both are columns of one matrix, so that row i of one meets only row i of the other.
bool share_rows(const Access& one, const Access& other) {
  const std::uintptr_t first = std::min(one.address, other.address);
  const std::uintptr_t end = std::max(one.address + one.row_bytes, other.address + other.row_bytes);
  return one.is_by_row != 0 && other.is_by_row != 0 && one.stride_bytes == other.stride_bytes &&
         end - first <= one.stride_bytes;
}

Dependence dependence_of(const Recording& recording, const Recording::Item& later,
                         const Recording::Item& earlier) {
  const bool have_same_warps = later.grid.rows > 0 && later.grid.rows == earlier.grid.rows;
  Dependence found = Dependence::none;
  for (const Access& one : recording.accesses_of(later)) {
    for (const Access& other : recording.accesses_of(earlier)) {
      if (!conflict(one, other)) {
        continue;
      }
      if (!have_same_warps || !share_rows(one, other)) {
        return Dependence::whole;
      }
      found = Dependence::same_row;
    }
  }
  return found;
}

/// An item's stage, and its chain within that.
struct Position {
  std::size_t stage;
  std::size_t chain;
};

std::vector<Recording::Stage> earliest_stages(const Recording& recording) {
  std::vector<Recording::Stage> stages;
  std::vector<Position> positions;
  for (std::size_t item = 0; item < recording.items.size(); ++item) {
    // Every earlier item that it needs lies in a stage before `stage`, or in the chain `joined`.
    std::size_t stage = 0;
    constexpr std::size_t no_chain = SIZE_MAX;
    std::size_t joined = no_chain;
    for (std::size_t earlier = item; earlier-- > 0;) {
      const Position at = positions[earlier];
      const Dependence dependence =
          at.stage < stage
              ? Dependence::none
              : dependence_of(recording, recording.items[item], recording.items[earlier]);
      if (dependence == Dependence::none) {
        continue;
      }
      const bool can_join = dependence == Dependence::same_row &&
                            stages[at.stage][at.chain].size() < max_chain_length &&
                            (at.stage > stage || joined == no_chain || joined == at.chain);
      stage = can_join ? at.stage : at.stage + 1;
      joined = can_join ? at.chain : no_chain;
    }
    stages.resize(std::max(stages.size(), stage + 1));
    if (joined == no_chain) {
      joined = stages[stage].size();
      stages[stage].emplace_back();
    }
    stages[stage][joined].push_back(item);
    positions.push_back({stage, joined});
  }
  return stages;
}

bool conflicts_with(const Recording& recording, const Recording::Chain& chain,
                    const Recording::Stage& stage) {
  return std::ranges::any_of(chain, [&](std::size_t item) {
    return std::ranges::any_of(
        recording.accesses_of(recording.items[item]),
        [&](const Access& access) { return conflicts_with(recording, access, stage); });
  });
}

}  // namespace

bool conflicts_with(const Recording& recording, const Access& access,
                    const Recording::Stage& stage) {
  return std::ranges::any_of(stage | std::views::join, [&](std::size_t item) {
    return std::ranges::any_of(recording.accesses_of(recording.items[item]),
                               [&](const Access& other) { return conflict(access, other); });
  });
}

std::vector<Recording::Stage> stages_of(const Recording& recording) {
  std::vector<Recording::Stage> stages = earliest_stages(recording);
  const auto blocks_of = [&](const Recording::Chain& chain) {
    return recording.items[chain.front()].grid.blocks;
  };
  // From the last stage back, so that a chain finds those that need it already put off.
  std::vector<std::size_t> blocks(stages.size());
  for (std::size_t from = stages.size(); from-- > 0;) {
    Recording::Stage& stage = stages[from];
    blocks[from] =
        std::transform_reduce(stage.begin(), stage.end(), std::size_t{0}, std::plus(), blocks_of);
    for (std::size_t chain = stage.size(); chain-- > 0;) {
      const std::size_t own = blocks_of(stage[chain]);
      blocks[from] -= own;
      std::size_t best = from;
      for (std::size_t to = from + 1;
           to < stages.size() && !conflicts_with(recording, stage[chain], stages[to]); ++to) {
        // A single block weighs on no stage, and the later it is, the more room it leaves to
        // others.
        best = own == 1 || blocks[to] < blocks[best] ? to : best;
      }
      blocks[best] += own;
      if (best != from) {
        stages[best].push_back(std::move(stage[chain]));
        stage.erase(stage.begin() + static_cast<std::ptrdiff_t>(chain));
      }
    }
  }
  std::erase(stages, Recording::Stage());
  return stages;
}

}  // namespace descent
