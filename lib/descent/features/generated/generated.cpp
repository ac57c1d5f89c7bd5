#include "descent/features/generated/generated.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "descent/features/saved_value.hpp"

namespace descent {
namespace {

/// Leaves the sources that a cross uses.
void drop_unused_sources(GeneratedFeatures& features) {
  std::set<std::size_t> used;
  for (const CrossFeature& cross : features.crosses) {
    used.insert(cross.columns.begin(), cross.columns.end());
  }
  for (CrossFeature& cross : features.crosses) {
    for (std::size_t& column : cross.columns) {
      column = static_cast<std::size_t>(std::distance(used.begin(), used.find(column)));
    }
  }
  std::vector<CategoryEncoding> kept;
  std::ranges::transform(used, std::back_inserter(kept),
                         [&](std::size_t column) { return features.sources[column]; });
  features.sources = std::move(kept);
}

}  // namespace

GeneratedFeatures GeneratedFeatures::fit(const RowSet& rows,
                                         const std::vector<CategoryEncoding>& categories,
                                         const DataOptions& options) {
  GeneratedFeatures features;
  if (!options.generate) {
    return features;
  }
  const Table& table = rows.table();
  std::ranges::copy_if(categories, std::back_inserter(features.sources),
                       [&](const CategoryEncoding& encoding) {
                         return table.at(encoding.name).kind == ColumnKind::categorical &&
                                std::cmp_less(encoding.codes(), CrossFeature::radix - 1);
                       });
  // The work grows with the candidates times the rows.
  constexpr std::size_t max_values = 25'000'000;
  const std::size_t candidates =
      (options.generate->arithmetic > 0 ? ArithmeticFeature::count_candidates(table) : 0) +
      table.row(0).size();
  Screen screen(rows.sample(std::clamp<std::size_t>(max_values / candidates, 2000, 30'000)),
                features.sources);
  FittedCrosses fitted =
      fit_crosses(rows, features.sources, screen, options.generate->crosses, options);
  features.arithmetic =
      ArithmeticFeature::fit(rows, screen, options.generate->arithmetic, options.monotone);
  features.crosses = std::move(fitted.features);
  features.out_of_fold = std::move(fitted.out_of_fold);
  drop_unused_sources(features);
  features.places.resize(features.crosses.empty() ? 0 : table.rows());
  for (std::uint32_t place = 0; place < rows.size() && !features.crosses.empty(); ++place) {
    features.places[rows.rows()[place]] = place;
  }
  return features;
}

std::vector<std::string> GeneratedFeatures::names() const {
  std::vector<std::string> all;
  std::ranges::transform(arithmetic, std::back_inserter(all), &ArithmeticFeature::name);
  std::ranges::transform(crosses, std::back_inserter(all),
                         [&](const CrossFeature& cross) { return cross.name(sources); });
  return all;
}

std::map<std::string, double> GeneratedFeatures::gains() const {
  std::map<std::string, double> by_name;
  for (std::size_t input = 0; const std::string& name : names()) {
    by_name[name] += input < arithmetic.size() ? arithmetic[input].gain
                                               : crosses[input - arithmetic.size()].gain;
    ++input;
  }
  return by_name;
}

Value GeneratedFeatures::to_value(std::vector<float>& floats) const {
  Value value = Value::map({{"sources", write_each(sources)}});
  value.set("arithmetic", write_each(arithmetic, floats));
  value.set("crosses", write_each(crosses, floats));
  return value;
}

GeneratedFeatures GeneratedFeatures::from_value(const Value& value,
                                                std::span<const float>& floats) {
  GeneratedFeatures features;
  features.sources = read_each(value.at("sources"), CategoryEncoding::from_value);
  features.arithmetic = read_each(value.at("arithmetic"), [&](const Value& item) {
    return ArithmeticFeature::from_value(item, floats);
  });
  features.crosses = read_each(value.at("crosses"), [&](const Value& item) {
    return CrossFeature::from_value(item, floats);
  });
  for (const CrossFeature& cross : features.crosses) {
    require_saved(std::ranges::max(cross.columns) < features.sources.size(),
                  "a cross lacks a column");
  }
  return features;
}

BoundFeatures::BoundFeatures(const Table& table, const GeneratedFeatures& features,
                             bool are_training_rows)
    : table_(&table),
      features_(&features),
      is_out_of_fold_(are_training_rows && !features.out_of_fold.empty()) {
  for (const ArithmeticFeature& feature : features.arithmetic) {
    operands_.emplace_back(&table.at(feature.left), &table.at(feature.right));
  }
  for (const CategoryEncoding& source : features.sources) {
    sources_.push_back(source.bind(table.at(source.name)));
  }
}

void BoundFeatures::fill(std::span<const std::uint32_t> rows, Matrix encoded) const {
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    features_->arithmetic[i].encode(*table_, *operands_[i].first, *operands_[i].second, rows,
                                    encoded.col_range(i, 1));
  }
  const std::vector<CrossFeature>& crosses = features_->crosses;
  for (std::size_t i = 0; i < rows.size() && !crosses.empty(); ++i) {
    float* own = &encoded(i, operands_.size());
    if (is_out_of_fold_) {
      std::copy_n(&features_->out_of_fold[features_->places[rows[i]] * crosses.size()],
                  crosses.size(), own);
    } else {
      std::ranges::transform(crosses, own, [&](const CrossFeature& cross) {
        return cross.value_of(cross.key_of(sources_, table_->row(rows[i]).data()));
      });
    }
  }
}

}  // namespace descent
