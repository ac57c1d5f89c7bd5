#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace descent {

struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const {
    return std::hash<std::string_view>{}(text);
  }
};

/// Texts and their places. Looking up a cell does not copy it.
using Dictionary = std::unordered_map<std::string, std::size_t, TextHash, std::equal_to<>>;

}  // namespace descent
