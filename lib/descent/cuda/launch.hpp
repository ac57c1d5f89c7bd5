#pragma once

#include <array>
#include <cstdint>

namespace descent::cuda {

/// The parameter of the one kernel, `run_stage`: chains of operations that run side by side.
struct Launch {
  static constexpr std::size_t max_chains = 32;
  static constexpr std::size_t max_operations = 48;

  /// The factors of a product that the stage before does not write.
  struct Ready {
    bool left;
    bool right;
  };

  struct Chain {
    /// Its blocks follow those of the chain before it, up to this one.
    std::uint32_t end_block;
    std::uint8_t first_operation;
    std::uint8_t operations;
    Ready ready;
  };

  struct Operation {
    /// The address of `entry<Operation>`. It is 0 for a product, which the kernel has inline.
    std::uint64_t entry;
    /// The address of its struct.
    std::uint64_t arguments;
  };

  /// Whether the next kernel may start before the one before this has ended.
  bool starts_next_at_once;
  std::array<Chain, max_chains> chains;
  std::array<Operation, max_operations> operations;
};

}  // namespace descent::cuda
