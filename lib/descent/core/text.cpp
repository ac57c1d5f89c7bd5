#include "descent/core/text.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace descent {
namespace {

/// Levenshtein's distance, with a swap of two neighbours counted as one edit.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> before_last(to.size() + 1);
  std::vector<std::size_t> last(to.size() + 1);
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(last.begin(), last.end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replace = last[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      row[j] = std::min({replace, last[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], before_last[j - 2] + 1);
      }
    }
    before_last.swap(last);
    last.swap(row);
  }
  return last[to.size()];
}

/// "lr" for "learning_rate".
std::string initials(std::string_view name) {
  std::string letters;
  for (const std::string& word : split(name, '_')) {
    letters += word.substr(0, 1);
  }
  return letters;
}

std::vector<std::string> nearest_names(std::string_view name,
                                       const std::vector<std::string>& known) {
  constexpr std::size_t longest_compared = 100;
  constexpr std::size_t max_names = 3;
  const std::string wanted = lowercase(name.substr(0, longest_compared));
  const std::size_t furthest = std::max<std::size_t>(1, wanted.size() / 3);

  std::size_t best = furthest;
  std::vector<std::string> nearest;
  for (const std::string& candidate : known) {
    const std::string other = lowercase(candidate.substr(0, longest_compared));
    const bool abbreviates = (wanted.size() >= 3 && other.find(wanted) != std::string::npos) ||
                             (wanted.size() >= 2 && initials(other) == wanted);
    std::size_t distance = edit_distance(wanted, other);
    if (abbreviates) {
      distance = std::min(distance, furthest);
    }
    if (distance < best) {
      best = distance;
      nearest.clear();
    }
    if (distance == best && nearest.size() < max_names) {
      nearest.push_back(quote(candidate));
    }
  }
  return nearest;
}

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

}  // namespace

std::string lowercase(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') {
      letter = static_cast<char>(letter - 'A' + 'a');
    }
  }
  return lowered;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n\f\v";
  const std::size_t first = text.find_first_not_of(spaces);
  if (first == std::string_view::npos) {
    return {};
  }
  return text.substr(first, text.find_last_not_of(spaces) - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    joined += i == 0 ? std::string_view() : separator;
    joined += parts[i];
  }
  return joined;
}

std::string printable(std::string_view text) {
  const auto byte = [&](std::size_t place) -> unsigned {
    return place < text.size() ? static_cast<unsigned char>(text[place]) : 0;
  };
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    // The code point, if three bytes of UTF-8 start here.
    const unsigned wide =
        (byte(at) & 0xFU) << 12U | (byte(at + 1) & 0x3FU) << 6U | (byte(at + 2) & 0x3FU);
    const bool is_bidirectional = byte(at) == 0xE2 && (wide == 0x200E || wide == 0x200F ||
                                                       (wide >= 0x202A && wide <= 0x202E) ||
                                                       (wide >= 0x2066 && wide <= 0x2069));
    if (byte(at) < 0x20 || byte(at) == 0x7F) {
      shown += fmt::format("\\x{:02x}", byte(at));
    } else if (byte(at) == 0xC2 && byte(at + 1) >= 0x80 && byte(at + 1) < 0xA0) {
      shown += fmt::format("\\u{:04x}", byte(++at));
    } else if (is_bidirectional) {
      shown += fmt::format("\\u{:04x}", wide);
      at += 2;
    } else {
      shown += text[at];
    }
  }
  return shown;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 80;
  std::size_t shown = std::min(text.size(), longest);
  while (shown > 0 && shown < text.size() && continues_character(text[shown])) {
    --shown;
  }
  return fmt::format("'{}{}'", printable(text.substr(0, shown)), shown < text.size() ? "..." : "");
}

std::string suggest(std::string_view name, const std::vector<std::string>& known) {
  if (const auto nearest = nearest_names(name, known); !nearest.empty()) {
    return fmt::format("did you mean {}?", join(nearest, " or "));
  }
  if (known.empty()) {
    return "there are none to choose from";
  }
  constexpr std::size_t max_listed = 24;
  std::vector<std::string> listed = known;
  if (listed.size() > max_listed) {
    listed.resize(max_listed);
    listed.push_back(fmt::format("and {} more", known.size() - max_listed));
  }
  return fmt::format("choose from: {}", join(listed));
}

bool glob_matches(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

std::string format_number(double number) { return fmt::format("{}", number); }

std::string format_count(double count) {
  std::string digits = fmt::format("{:.0f}", count);
  const std::size_t sign = digits.starts_with('-') ? 1 : 0;
  for (std::size_t end = digits.size(); end > sign + 3; end -= 3) {
    digits.insert(end - 3, 1, ',');
  }
  return digits;
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  while (bytes >= 1024 && unit + 1 < units.size()) {
    bytes /= 1024;
    ++unit;
  }
  return fmt::format("{:.{}f} {}", bytes, unit == 0 ? 0 : 1, units[unit]);
}

}  // namespace descent
