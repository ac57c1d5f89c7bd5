#pragma once

#include <cstdint>

namespace descent {

/// Whether this thread treats denormal numbers as zero.
bool denormals_are_flushed();

/// Sets that mode until the end of the scope. Decaying moments drift into the denormal range, where
/// arithmetic is many times slower.
class FlushDenormals {
 public:
  explicit FlushDenormals(bool flush = true);
  ~FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  std::uint64_t saved_;
};

}  // namespace descent
