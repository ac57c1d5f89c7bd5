#include "descent/table/split/row_sketch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "descent/core/error.hpp"
#include "descent/table/split/split.hpp"

namespace descent {
namespace {

constexpr std::size_t sketch_size = 4096;
constexpr std::size_t hash_digits = RowSketch::hash_bits / 4;

}  // namespace

Value RowSketch::to_value() const {
  // The rows that all networks trained on come first, and then those of each fold.
  std::vector<std::string> digits(folds + 1);
  for (const auto& [hash, fold] : rows) {
    digits[fold + 1] += fmt::format("{:0{}x}", hash, hash_digits);
  }
  return Value::map({{"limit", limit},
                     {"chance", chance},
                     {"is_backtest", is_backtest},
                     {"hashes", Value::list_of(digits)}});
}

RowSketch RowSketch::from_value(const Value& value) {
  const std::vector<Value>& lists = value.at("hashes").items();
  RowSketch sketch{static_cast<std::uint64_t>(value.at("limit").integer()),
                   value.at("chance").number(), lists.size() - 1,
                   value.at("is_backtest").boolean()};
  bool is_sound = lists.size() >= 2 && lists.size() <= INT16_MAX && sketch.limit <= no_limit &&
                  sketch.chance >= 0;
  for (std::size_t list = 0; is_sound && list < lists.size(); ++list) {
    const std::string& digits = lists[list].text();
    for (std::size_t at = 0; is_sound && at < digits.size(); at += hash_digits) {
      const std::string_view own = std::string_view(digits).substr(at, hash_digits);
      std::uint64_t hash = 0;
      is_sound = std::from_chars(own.begin(), own.end(), hash, 16).ptr - own.begin() == hash_digits;
      sketch.rows[hash] = static_cast<Part>(list - 1);
    }
  }
  return is_sound ? sketch : throw InputError("its sketch of the training rows is damaged");
}

RowSketch SketchedRows::sketch_for(const std::vector<const Split*>& splits) const {
  RowSketch sketch{std::min(limit, earlier.limit), chance + earlier.chance, splits.size()};
  sketch.is_backtest = splits.size() > 1 && !splits[1]->validation.empty() &&
                       !std::ranges::binary_search(splits[0]->train, splits[1]->validation.back());
  for (const auto& [hash, row] : rows) {
    const auto is_in = [row = row](Rows Split::* part) {
      return [=](const Split* split) { return std::ranges::binary_search(split->*part, row); };
    };
    const auto fold = std::ranges::find_if(splits, [&](const Split* split) {
      return is_in(&Split::validation)(split) || is_in(&Split::unscored)(split);
    });
    if (std::ranges::any_of(splits, is_in(&Split::train))) {
      sketch.rows.emplace(
          hash, fold == splits.end() ? training_part : static_cast<Part>(fold - splits.begin()));
    }
  }
  for (const auto& [hash, fold] : earlier.rows) {
    // A fold's own model has not seen the rows that its first network held out, nor has any other.
    const bool is_known =
        std::ranges::binary_search(rows, hash, {}, [](const auto& entry) { return entry.first; });
    if (!is_known || fold == training_part) {
      sketch.rows[hash] = training_part;
    }
  }
  // A long line of fine-tunings must not make it grow.
  for (std::size_t most = 2 * sketch_size;
       !sketch.rows.empty() &&
       (sketch.rows.size() > most || sketch.rows.rbegin()->first >= sketch.limit);) {
    sketch.limit = std::min(sketch.limit, sketch.rows.rbegin()->first);
    sketch.rows.erase(sketch.rows.rbegin()->first);
  }
  return sketch;
}

SketchedRows sketch_rows(const Table& table, std::span<const std::uint64_t> hashes,
                         const std::vector<Duplicate>& copies) {
  // Validation files may come to be trained on, in a refit.
  const std::size_t count = table.file_rows().train + table.file_rows().validation;
  SketchedRows sketched{RowSketch::no_limit / std::max(table.file_rows().train, sketch_size) *
                        sketch_size};
  std::map<std::uint64_t, Rows> equals;
  for (std::uint32_t row = 0; row < count; ++row) {
    if (const std::uint64_t hash = RowSketch::shorten(hashes[row]);
        hash < sketched.limit &&
        (row < table.file_rows().train
             ? !std::ranges::binary_search(copies, row, {}, &Duplicate::row)
             : !equals.contains(hash))) {
      equals[hash].push_back(row);
    }
  }
  // A row that recurs by nature proves nothing, so only single ones are listed. A new row equals
  // one of those with a chance of 2 N2 / N, where N2 rows occur twice among N (Good, 1953).
  double pairs = 0;
  double total = 0;
  for (const auto& [hash, rows] : equals) {
    total += static_cast<double>(rows.size());
    pairs += rows.size() == 2 ? 1 : 0;
    if (rows.size() == 1) {
      sketched.rows.emplace_back(hash, rows.front());
    }
  }
  sketched.chance = 2 * pairs / std::max(total, 1.0);
  return sketched;
}

}  // namespace descent
