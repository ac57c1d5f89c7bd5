#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

/// A safetensors file is the header's length in 8 bytes, the header in JSON, and the tensors' data.
/// Our checksum is the first metadata entry. It covers the whole file, its own digits read as
/// zeros.
namespace descent::safetensors {

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

inline constexpr std::size_t length_bytes = sizeof(std::uint64_t);
inline constexpr std::string_view metadata_key = "__metadata__";
inline constexpr std::string_view checksum_key = "checksum";
inline constexpr std::string_view checksum_prefix = "descent-xxh3:";
inline constexpr std::string_view blank_digits = "0000000000000000";
/// How each of our headers begins; the digits follow.
inline constexpr std::string_view opening = R"({"__metadata__":{"checksum":"descent-xxh3:)";

}  // namespace descent::safetensors
