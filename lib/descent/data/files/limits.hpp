#pragma once

#include <cstddef>
#include <cstdint>

namespace descent::file_limits {

constexpr std::size_t columns = 1'000'000;
/// Of a row of text, and so of a cell.
constexpr std::size_t row_bytes = std::size_t{1} << 26U;
/// A gzip file may unpack to this many bytes plus `gzip_ratio` times what has been read of it.
constexpr std::uint64_t gzip_allowance = std::uint64_t{1} << 28U;
constexpr std::uint64_t gzip_ratio = 500;

}  // namespace descent::file_limits
