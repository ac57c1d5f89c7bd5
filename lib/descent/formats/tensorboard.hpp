#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// The records of a TensorBoard event file. A file is the first one, and any number of the others.
namespace descent {

struct TaggedScalar {
  std::string_view tag;
  double value = 0;
};

/// Also tells a TensorBoard that is watching to forget the folder's earlier files.
/// Times are Unix seconds.
std::string tensorboard_beginning(double wall_time);

/// The format keeps each value as a 32-bit float.
std::string tensorboard_scalars(double wall_time, std::int64_t step,
                                std::span<const TaggedScalar> scalars);

}  // namespace descent
