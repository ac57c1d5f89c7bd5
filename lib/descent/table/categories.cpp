#include "descent/table/categories.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_set>

#include "descent/core/text.hpp"
#include "descent/io/unicode.hpp"

namespace descent {
namespace {

using Categories = std::vector<std::string>;

/// The value of a code such as `06108` or `2.0`. `1E3` is no number here.
std::optional<double> code_value(std::string_view text, Decimal mark) {
  // From here on, different whole numbers share a double.
  constexpr double inexact = 0x1p53;
  const bool is_plain = text.find_first_not_of("0123456789+-.,") == std::string_view::npos;
  const std::optional<double> value =
      is_plain ? parse_number(text, parse_number(text, mark) ? mark : Decimal::point)
               : std::nullopt;
  return value && std::abs(*value) < inexact ? std::optional(*value + 0.0) : std::nullopt;
}

/// Single letters of different pairs, such as `f`, `n`, `t` and `y`, are more likely codes.
bool are_booleans(const Categories& categories) {
  std::set<char> letters;
  for (const std::string& category : categories) {
    if (!parse_boolean(category)) {
      return false;
    }
    letters.insert(category.size() == 1 ? lowercase(category).front() : ' ');
  }
  return !((letters.contains('t') || letters.contains('f')) &&
           (letters.contains('y') || letters.contains('n')));
}

/// Whether equal values are one code. `250.1` and `250.10` are two diagnoses, and `01` and `001`
/// two levels of a hierarchy.
bool are_whole_codes(const Categories& categories, Decimal mark) {
  std::set<std::size_t> padded_widths;
  for (const std::string& category : categories) {
    const std::optional<double> value = code_value(category, mark);
    if (value && *value != std::floor(*value)) {
      return false;
    }
    if (value && category.size() > 1 && category.front() == '0' && is_digit(category[1])) {
      padded_widths.insert(category.size());
    }
  }
  return padded_widths.size() <= 1;
}

std::size_t count_letters(std::string_view text) {
  return std::ranges::count_if(text,
                               [](char byte) { return is_letter(byte) || (byte & 0xC0) == 0xC0; });
}

/// Letter case tells short codes apart: `a` and `A`, and where some mix the cases, `aa` and `AA` or
/// `mW` and `MW`. This is the most letters that such a code has in the column.
std::size_t longest_cased_code(const Categories& categories) {
  const auto mixes_cases = [](const std::string& text) {
    return count_letters(text) == 2 && text != with_capitals(text, Capitals::all) &&
           text != with_capitals(text, Capitals::none) && text != "No" && text != "Ok";
  };
  return std::ranges::any_of(categories, mixes_cases) ? 2 : 1;
}

/// The same for the spellings of one category.
Categories merging_keys(const Column& column, const Schema& schema, bool is_declared) {
  const Categories& categories = column.categories;
  const bool is_full = schema.rules == InferenceRules::full;
  const auto is_number = [&](const std::string& text) {
    return parse_number(text, schema.decimal).has_value();
  };
  const bool are_numeric_classes = !is_full && column.role == Role::target && !is_declared &&
                                   std::ranges::all_of(categories, is_number);
  const bool by_value =
      are_numeric_classes || (is_full && are_whole_codes(categories, schema.decimal));
  const bool as_booleans = is_full && are_booleans(categories);
  const std::size_t cased = longest_cased_code(categories);
  Categories keys;
  for (const std::string& category : categories) {
    const std::string plain = is_full ? normalized(category) : category;
    if (const auto value = by_value ? code_value(plain, schema.decimal) : std::nullopt;
        value && !as_booleans) {
      keys.push_back("=" + format_number(*value));
    } else if (as_booleans) {
      keys.emplace_back(*parse_boolean(category) ? "true" : "false");
    } else {
      keys.push_back(" " + (is_full && count_letters(plain) > cased ? case_folded(plain) : plain));
    }
  }
  return keys;
}

}  // namespace

CategoryIndex::CategoryIndex(const Column& column, const Schema& schema)
    : categories_(&column.categories),
      loosely_known_(column.categories.size()),
      mark_(schema.decimal),
      by_spelling_(schema.rules == InferenceRules::full),
      by_value_(by_spelling_ || column.role == Role::target),
      as_booleans_(by_spelling_ && are_booleans(column.categories)) {
  for (std::size_t place = 0; place < column.categories.size(); ++place) {
    add(column.categories[place], place);
  }
}

std::vector<std::string> CategoryIndex::keys_of(std::string_view text, Decimal mark) const {
  const std::string plain = normalized(text);
  std::vector<std::string> keys;
  if (by_spelling_) {
    keys = {"spelling " + plain, "folded " + case_folded(plain)};
  }
  if (const auto value = by_value_ ? code_value(plain, mark) : std::nullopt) {
    keys.push_back("value " + format_number(*value));
    // A fraction that was stored in 32 bits has other digits in 64.
    if (*value != std::floor(*value)) {
      keys.push_back(fmt::format("single {}", static_cast<float>(*value)));
    }
  }
  if (const auto boolean = as_booleans_ ? parse_boolean(plain) : std::nullopt) {
    keys.emplace_back(*boolean ? "true" : "false");
  }
  return keys;
}

std::optional<std::size_t> CategoryIndex::find(std::string_view text, Decimal mark) const {
  if (const auto exact = exact_.find(composed(text)); exact != exact_.end()) {
    return exact->second;
  }
  if (loosely_known_ == 0) {
    return std::nullopt;
  }
  std::call_once(has_keys_, [this] {
    for (std::size_t place = 0; place < loosely_known_; ++place) {
      for (std::string& key : keys_of((*categories_)[place], mark_)) {
        if (const auto [entry, is_new] = by_key_.emplace(std::move(key), place); !is_new) {
          entry->second.reset();
        }
      }
    }
  });
  for (const std::string& key : keys_of(text, mark)) {
    if (const auto found = by_key_.find(key); found != by_key_.end() && found->second) {
      return found->second;
    }
  }
  return std::nullopt;
}

std::string loose_spelling(std::string_view text, Decimal mark) {
  const std::string plain = normalized(text);
  if (const std::optional<double> value = code_value(plain, mark)) {
    return format_number(*value);
  }
  if (const std::optional<bool> boolean = plain.size() > 1 ? parse_boolean(plain) : std::nullopt) {
    return *boolean ? "1" : "0";
  }
  return case_folded(plain);
}

std::vector<std::size_t> merge_spellings(Column& column, std::span<const std::size_t> counts,
                                         const Schema& schema, bool is_declared) {
  std::unordered_map<std::string, std::size_t> place_of_key;
  std::vector<std::size_t> places;
  // For each new category, the old one that names it.
  std::vector<std::size_t> namers;
  for (std::string& key : merging_keys(column, schema, is_declared)) {
    const std::size_t old = places.size();
    const auto [entry, is_new] = place_of_key.emplace(std::move(key), namers.size());
    places.push_back(entry->second);
    if (is_new) {
      namers.push_back(old);
    } else if (schema.rules == InferenceRules::full &&
               counts[old] > counts[namers[entry->second]]) {
      namers[entry->second] = old;
    }
  }
  Categories merged;
  merged.reserve(namers.size());
  for (const std::size_t old : namers) {
    merged.push_back(std::move(column.categories[old]));
  }
  column.categories = std::move(merged);
  return places;
}

void keep_categories(Column& column, const Schema& schema, const Categories& wanted) {
  const std::unordered_set<std::string_view> names(wanted.begin(), wanted.end());
  Column known = column;
  std::erase_if(known.categories, [&](const std::string& name) { return !names.contains(name); });
  const CategoryIndex index(known, schema);
  std::erase_if(column.categories,
                [&](const std::string& name) { return !index.find(name, schema.decimal); });
}

}  // namespace descent
