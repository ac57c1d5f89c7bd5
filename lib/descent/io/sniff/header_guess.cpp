#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "descent/core/text.hpp"
#include "descent/io/sniff/sample.hpp"

namespace descent {
namespace {

/// What the first row has above the columns that hold values.
struct Votes {
  std::size_t words = 0;
  std::size_t values = 0;
};

Votes votes_of(SampleRows rows) {
  Votes votes;
  for (std::size_t column = 0; column < rows.front().cells.size(); ++column) {
    const std::string_view cell = rows.front().at(column);
    if (rows.size() == 1 ? looks_like_value(cell) : holds_values(rows.subspan(1), column)) {
      votes.words += looks_like_word(cell) ? 1 : 0;
      votes.values += looks_like_value(cell) ? 1 : 0;
    }
  }
  return votes;
}

/// Whether a word of the first row comes again in its column, as a category would.
bool has_recurring_word(SampleRows rows) {
  const SampleRow& first = rows.front();
  for (const SampleRow& row : rows) {
    const std::size_t width = row.cells == first.cells ? 0 : first.cells.size();
    for (std::size_t column = 0; column < width; ++column) {
      if (row.at(column) == first.at(column) && looks_like_word(first.at(column))) {
        return true;
      }
    }
  }
  return false;
}

/// Numbers beside the target's name may be names too, unless that word comes again below.
bool names_a_target(SampleRows rows, const std::vector<std::string>& targets) {
  const auto is_target = [&](const std::string& cell) {
    return looks_like_word(cell) && std::ranges::any_of(targets, [&](const std::string& target) {
             return lowercase(trim(target)) == lowercase(trim(cell));
           });
  };
  return std::ranges::any_of(rows.front().cells, is_target) &&
         (rows.front().is_wordy() || !has_recurring_word(rows));
}

std::optional<int> whole_number(std::string_view cell) {
  int number = 0;
  const char* end = cell.data() + cell.size();
  const auto [stop, error] = std::from_chars(cell.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

/// How many values the row has if they count the columns (0, 1, 2) or are rising years; else 0.
std::size_t series_length(const SampleRow& row) {
  std::vector<int> numbers;
  for (const std::string& cell : row.cells) {
    if (const auto number = whole_number(cell)) {
      numbers.push_back(*number);
    } else if (looks_like_value(cell)) {
      return 0;
    }
  }
  if (numbers.size() < 2 ||
      std::ranges::adjacent_find(numbers, std::greater_equal{}) != numbers.end()) {
    return 0;
  }
  const int first = numbers.front();
  const bool counts =
      (first == 0 || first == 1) && numbers.back() - first + 1 == std::ssize(numbers);
  const bool years = first >= 1800 && numbers.back() <= 2100;
  return counts || years ? numbers.size() : 0;
}

/// Whether the whole numbers of the first row are unlike all that stands below them.
bool series_stands_out(SampleRows rows) {
  constexpr std::size_t beyond_chance = 4;
  const SampleRows body = rows.subspan(1);
  if (body.empty()) {
    return false;
  }
  for (std::size_t column = 0; column < rows.front().cells.size(); ++column) {
    const auto number = whole_number(rows.front().at(column));
    const auto is_alike = [&](const SampleRow& row) {
      const auto other = whole_number(row.at(column));
      return other && (*other >= 1000) == (*number >= 1000);
    };
    if (number && body.size() > 2 && std::ranges::none_of(body, is_alike)) {
      return true;
    }
  }
  return series_length(rows.front()) >= beyond_chance && series_length(body.front()) == 0;
}

}  // namespace

bool guess_header(SampleRows rows, const std::string& name, const Expected& expected, Log& log) {
  const SampleRow& first = rows.front();
  if (expected.training.names.empty() ? names_a_target(rows, expected.targets)
                                      : spells_names(first, expected.training.names)) {
    return true;
  }
  const Votes votes = votes_of(rows);
  if (votes.words > 0 && votes.values == 0) {
    return true;
  }
  const bool none_expected = !expected.training.names.empty() && !expected.training.has_header;
  const bool series = series_length(first) > 0;
  if (!series && votes.words == 0) {
    return votes.values == 0 && !none_expected && !has_recurring_word(rows);
  }
  const bool header =
      !none_expected && (series ? votes.words > 0 || series_stands_out(rows)
                                : votes.words >= votes.values && !has_recurring_word(rows));
  if (rows.size() > 1) {
    log.warn(fmt::format(
        "{}:{}: {} could be names or data, and is read as {}; set data.header to true or false",
        name, first.line, quote(join(first.cells)), header ? "the header" : "data"));
  }
  return header;
}

bool stands_over_values(SampleRows rows) {
  const Votes votes = votes_of(rows);
  return votes.words > 0 && votes.values == 0;
}

bool is_second_heading(SampleRows rows, const std::vector<std::string>& known_words) {
  if (rows.size() < 2 || !rows.front().is_wordy() || has_recurring_word(rows)) {
    return false;
  }
  // A dash stands for "no unit".
  const auto is_sign = [](const std::string& cell) {
    constexpr auto signs = std::to_array<std::string_view>({"", "-", "%", "$", "€", "£", "¥"});
    return std::ranges::count(signs, cell) > 0;
  };
  if (rows.front().extent() > 1 && std::ranges::all_of(rows.front().cells, is_sign)) {
    return true;
  }
  const auto is_strange = [&](const std::string& cell) {
    return looks_like_word(cell) && std::ranges::count(known_words, cell) == 0;
  };
  // One word alone is more likely a damaged number, which must not be dropped.
  const auto is_bracketed = [](const std::string& cell) {
    return cell.starts_with('(') || cell.starts_with('[');
  };
  const std::size_t needed = std::ranges::any_of(rows.front().cells, is_bracketed) ? 1 : 2;
  return votes_of(rows).words >= needed && std::ranges::any_of(rows.front().cells, is_strange);
}

bool spells_names(const SampleRow& row, const std::vector<std::string>& names) {
  std::set<std::string> unmatched;
  for (const std::string& name : names) {
    unmatched.insert(lowercase(trim(name)));
  }
  std::size_t matches = 0;
  for (const std::string& cell : row.cells) {
    const bool match = unmatched.erase(lowercase(trim(cell))) > 0;
    if (!match && looks_like_value(cell)) {
      return false;
    }
    matches += match ? 1 : 0;
  }
  return matches > 0 && 2 * matches >= std::min(row.extent(), names.size());
}

}  // namespace descent
