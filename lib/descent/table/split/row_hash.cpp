#include "descent/table/split/row_hash.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "descent/core/random.hpp"
#include "descent/core/text.hpp"
#include "descent/core/thread_pool.hpp"
#include "descent/io/cells/number.hpp"
#include "descent/table/categories.hpp"
#include "descent/table/setting_error.hpp"
#include "descent/table/text_hash.hpp"

namespace descent {
namespace {

/// The bits of a value, which are the same for all missing ones and for both zeros.
std::uint64_t bits_of_value(double value) {
  return std::isnan(value) ? ~std::uint64_t{0} : std::bit_cast<std::uint64_t>(value + 0.0);
}

std::uint64_t scramble(std::uint64_t bits, std::uint64_t salt) {
  const std::uint64_t folded = (bits ^ (bits >> 29U) ^ salt) * 0xBF58476D1CE4E5B9U;
  return (folded ^ (folded >> 32U)) * 0x94D049BB133111EBU;
}

/// A row's hash is the sum of a term for each of some columns.
class RowHasher {
 public:
  RowHasher(const Table& table, std::vector<const Column*> columns) : table_(table) {
    std::ranges::copy(table.targets(), std::back_inserter(columns));
    Random salts(0, "row hash");
    for (const Column* column : columns) {
      const std::uint64_t salt = salts.bits();
      if (column->has_categories() && column->role != Role::group) {
        coded_.push_back({column->slot, terms_of_categories(*column, salt)});
      } else if (column->kind == ColumnKind::date) {
        dates_.emplace_back(column, salt);
      } else {
        numbers_.push_back({column->slot, column->offset, salt});
      }
    }
  }

  std::vector<std::uint64_t> hash_first(std::size_t rows) const {
    const std::size_t block = 500'000 / (table_.row(0).size() + 8) + 1;
    std::vector<std::uint64_t> hashes(rows);
    ThreadPool(std::clamp<std::size_t>(rows / block, 1, table_.threads()))
        .run_blocks(rows, block, [&](std::size_t first, std::size_t count) {
          for (std::size_t row = first; row < first + count; ++row) {
            hashes[row] = hash_of(table_.row(row));
          }
        });
    return hashes;
  }

 private:
  struct Number {
    std::size_t slot;
    double offset;
    std::uint64_t salt;
  };
  struct Coded {
    std::size_t slot;
    /// For each category, then for an unknown one, and last for a missing cell.
    std::vector<std::uint64_t> terms;
  };

  /// A code such as `7` counts as that number, so `data.categorical` moves no row.
  std::vector<std::uint64_t> terms_of_categories(const Column& column, std::uint64_t salt) const {
    std::vector<std::uint64_t> terms;
    for (const std::string& name : column.categories) {
      const std::string key =
          column.kind == ColumnKind::text ? name : loose_spelling(name, table_.schema().decimal);
      const std::optional<double> number = parse_number(key);
      const bool is_exact = number && std::abs(*number) < 0x1p24;
      terms.push_back(scramble(
          is_exact ? bits_of_value(static_cast<float>(*number)) : hash_of_text(key), salt));
    }
    terms.insert(terms.end(), {salt, scramble(bits_of_value(std::nan("")), salt)});
    return terms;
  }

  std::uint64_t hash_of(std::span<const float> cells) const {
    std::uint64_t sum = 0;
    for (const Number& number : numbers_) {
      sum += scramble(bits_of_value(cells[number.slot] + number.offset), number.salt);
    }
    for (const auto& [slot, terms] : coded_) {
      sum += std::isnan(cells[slot]) ? terms.back() : terms[static_cast<std::size_t>(cells[slot])];
    }
    for (const auto& [column, salt] : dates_) {
      sum += scramble(bits_of_value(column->value_in(cells)), salt);
    }
    return scramble(sum, 0);
  }

  const Table& table_;
  std::vector<Number> numbers_;
  std::vector<Coded> coded_;
  std::vector<std::pair<const Column*, std::uint64_t>> dates_;
};

}  // namespace

std::vector<std::uint64_t> hash_rows(const Table& table) {
  std::vector<const Column*> inputs;
  for (const Column& column : table.columns()) {
    inputs.insert(inputs.end(), column.is_input() ? 1 : 0, &column);
  }
  return RowHasher(table, std::move(inputs)).hash_first(table.rows());
}

std::vector<std::uint64_t> hash_rows_by(const Table& table, const std::vector<std::string>& names) {
  const NameIndex index(table.schema().layout.names);
  std::vector<const Column*> columns;
  bool has_id = false;
  for (const std::string& name : expand_names(names, table.schema().layout.names)) {
    const std::optional<std::size_t> place = index.find(name);
    if (!place) {
      throw SettingError("data.split_by", fmt::format("there is no column {}; {}", quote(name),
                                                      suggest(name, table.schema().layout.names)));
    }
    const Column& column = table.columns()[*place];
    if (column.kind == ColumnKind::ignored && !column.is_id) {
      throw SettingError("data.split_by", fmt::format("the column {} is ignored, so its cells are "
                                                      "not read; make it data.id, or name inputs",
                                                      quote(name)));
    }
    has_id = has_id || column.is_id;
    columns.insert(columns.end(), column.is_id ? 0 : 1, &column);
  }
  std::vector<std::uint64_t> hashes =
      RowHasher(table, std::move(columns)).hash_first(table.file_rows().train);
  const std::vector<std::string_view> ids =
      has_id ? table.labels().ids() : std::vector<std::string_view>();
  for (std::size_t row = 0; row < ids.size(); ++row) {
    hashes[row] = scramble(hash_of_text(ids[row]), hashes[row]);
  }
  return hashes;
}

Rows first_occurrences(std::span<const std::uint64_t> hashes) {
  const auto rows = static_cast<std::uint32_t>(hashes.size());
  // A bucket holds a row from 1, and in the bits that this leaves a part of its hash.
  const auto row_bits = static_cast<std::uint32_t>((std::uint64_t{1} << std::bit_width(rows)) - 1);
  Rows buckets(std::size_t{rows} * 3 / 2 + 1);
  const auto home_of = [&](std::uint32_t row) {
    return (hashes[row] >> 33U) * buckets.size() >> 31U;
  };
  const auto first_of = [&](std::uint32_t row) {
    const std::uint32_t tag = static_cast<std::uint32_t>(hashes[row]) & ~row_bits;
    for (std::size_t at = home_of(row);; at = at + 1 < buckets.size() ? at + 1 : 0) {
      buckets[at] = buckets[at] == 0 ? tag | (row + 1) : buckets[at];
      const std::uint32_t found = (buckets[at] & row_bits) - 1;
      if ((buckets[at] & ~row_bits) == tag && hashes[found] == hashes[row]) {
        return found;
      }
    }
  };
  // Each bucket is a cache miss, so it is asked for long before it is needed.
  constexpr std::uint32_t ahead = 32;
  Rows firsts(rows);
  for (std::uint32_t row = 0; row < rows; ++row) {
    __builtin_prefetch(&buckets[home_of(std::min(row + ahead, rows - 1))]);
    firsts[row] = first_of(row);
  }
  return firsts;
}

}  // namespace descent
