#pragma once

#include <cstddef>

namespace descent {

/// How the reading of a file is shared out. Results never depend on it.
struct Sharing {
  std::size_t threads = 1;
  /// About how much of the file a thread takes at a time.
  std::size_t chunk_bytes = std::size_t{1} << 17U;
};

}  // namespace descent
