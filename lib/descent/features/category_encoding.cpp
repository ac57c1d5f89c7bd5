#include "descent/features/category_encoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "descent/core/text.hpp"
#include "descent/features/saved_value.hpp"

namespace descent {
namespace {

struct CategoryCount {
  std::string name;
  std::int64_t rows = 0;
};

/// How many of the categories, which come most frequent first, get a code of their own.
std::size_t unpooled_count(const std::vector<CategoryCount>& seen, bool is_text,
                           const DataOptions& options) {
  constexpr std::size_t many = 20;
  std::int64_t rows = 0;
  std::int64_t singletons = 0;
  for (const CategoryCount& category : seen) {
    rows += category.rows;
    singletons += category.rows == 1 ? 1 : 0;
  }
  // In a tiny table, a category seen once is not rare.
  const bool pools_singletons = options.rules() == InferenceRules::full && 5 * singletons < rows;
  const std::int64_t min_rows =
      options.min_category_rows.given.value_or(is_text || seen.size() > many ? 5
                                               : pools_singletons            ? 2
                                                                             : 1);
  const auto frequent = std::ranges::count_if(
      seen, [&](const CategoryCount& category) { return category.rows >= min_rows; });
  return static_cast<std::size_t>(std::min<std::int64_t>(frequent, options.max_categories));
}

/// For each column, the rows of each category and last those without one. It takes one pass, as the
/// table may be far larger than any cache.
std::vector<std::vector<std::int64_t>> count_categories(const Table& table,
                                                        const std::vector<const Column*>& columns,
                                                        std::span<const std::uint32_t> rows) {
  std::vector<std::vector<std::int64_t>> counts;
  for (const Column* column : columns) {
    counts.emplace_back(column->categories.size() + 1);
  }
  // A block of rows stays in the cache while one column after the other is counted.
  constexpr std::size_t block = 256;
  const float* cells = table.row(0).data();
  const std::size_t width = table.row(0).size();
  for (std::size_t first = 0; first < rows.size(); first += block) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const float* column = cells + columns[i]->slot;
      const std::span<std::int64_t> own = counts[i];
      for (const std::uint32_t row : rows.subspan(first, std::min(block, rows.size() - first))) {
        const float cell = column[row * width];
        ++(std::isnan(cell) ? own.back() : own[static_cast<std::uint32_t>(cell)]);
      }
    }
  }
  return counts;
}

CategoryEncoding fit_categories(const Column& column, std::span<const std::int64_t> counts,
                                const DataOptions& options, Log& log) {
  CategoryEncoding encoding{.name = column.name, .categories = {}};
  encoding.missing = counts.back() > 0;
  const bool is_text = column.kind == ColumnKind::text;
  std::vector<CategoryCount> seen;
  for (const std::string& name : column.categories) {
    seen.push_back({name, counts[seen.size()]});
  }
  if (const auto unseen = std::erase_if(seen, [](const auto& item) { return item.rows == 0; });
      unseen > 0 && !is_text) {
    log.info(fmt::format(
        "column {}: no training row has {} of its {} categories; they are treated as unknown",
        quote(column.name), unseen, column.categories.size()));
  }
  std::ranges::sort(seen, {}, [](const auto& item) {
    return std::pair(-item.rows, std::string_view(item.name));
  });
  const std::size_t unpooled = unpooled_count(seen, is_text, options);
  for (std::size_t rank = 0; rank < seen.size(); ++rank) {
    (rank < unpooled ? encoding.categories : encoding.pooled).push_back(seen[rank].name);
  }
  std::ranges::sort(encoding.categories);
  std::ranges::sort(encoding.pooled);
  encoding.has_pool = !encoding.pooled.empty();
  if (encoding.has_pool && !is_text) {
    log.info(
        fmt::format("column {}: {} of its {} categories are rare and share one code "
                    "(data.min_category_rows and data.max_categories decide)",
                    quote(column.name), encoding.pooled.size(), seen.size()));
  }
  // A rare value, such as a name, may tell who a training row is about.
  if (options.rules() == InferenceRules::full || is_text) {
    encoding.pooled.clear();
  }
  return encoding;
}

}  // namespace

std::vector<std::int32_t> places_among(const std::vector<std::string>& names,
                                       const std::vector<std::string>& known) {
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t place = 0; place < known.size(); ++place) {
    places.emplace(known[place], place);
  }
  std::vector<std::int32_t> codes;
  codes.reserve(names.size() + 1);
  for (const std::string& category : names) {
    const auto found = places.find(category);
    codes.push_back(found == places.end() ? unseen_category
                                          : static_cast<std::int32_t>(found->second));
  }
  codes.push_back(unseen_category);
  return codes;
}

std::vector<std::int32_t> CategoryEncoding::codes_for(const std::vector<std::string>& names) const {
  std::vector<std::int32_t> own = places_among(names, categories);
  const std::vector<std::int32_t> in_pool = places_among(names, pooled);
  for (std::size_t category = 0; has_pool && category < own.size(); ++category) {
    if (own[category] == unseen_category &&
        (pooled.empty() || in_pool[category] != unseen_category)) {
      own[category] = static_cast<std::int32_t>(codes() - 1);
    }
  }
  return own;
}

std::vector<CategoryEncoding> CategoryEncoding::fit(const RowSet& rows,
                                                    const std::vector<const Column*>& columns,
                                                    const DataOptions& options, Log& log) {
  const auto counts = count_categories(rows.table(), columns, rows.rows());
  std::vector<CategoryEncoding> encodings;
  encodings.reserve(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    encodings.push_back(fit_categories(*columns[i], counts[i], options, log));
  }
  return encodings;
}

Value CategoryEncoding::to_value() const {
  return Value::map({{"name", name},
                     {"categories", Value::list_of(categories)},
                     {"missing", missing},
                     {"has_pool", has_pool},
                     {"pooled", Value::list_of(pooled)}});
}

CategoryEncoding CategoryEncoding::from_value(const Value& value) {
  CategoryEncoding encoding{.name = value.at("name").text(),
                            .categories = read_each(value.at("categories"), read_saved_text),
                            .missing = value.at("missing").boolean(),
                            .has_pool = value.at("has_pool").boolean(),
                            .pooled = read_each(value.at("pooled"), read_saved_text)};
  require_saved(encoding.codes() > 0, quote(encoding.name) + " has no categories");
  return encoding;
}

}  // namespace descent
