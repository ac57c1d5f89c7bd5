#include "descent/model/intervals.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/error.hpp"

namespace descent {

void ConformalModel::Factor::declare(Options& options) {
  bins.declare(options);
  options.add("values", values, "For each bin.").at_least(0);
}

void ConformalModel::declare(Options& options) {
  options.add("factors", factors, "Their product is the spread.");
  options.add("scores", scores, "At each level.").at_least(0);
}

void ConformalModel::check_fits(const Table& inputs) const {
  for (const Factor& factor : factors) {
    if (!factor.bins.column.empty()) {
      factor.bins.check_fits(inputs);
    }
    if (factor.values.size() != factor.bins.count()) {
      throw InputError("an interval's factor does not fit its bins");
    }
  }
  if (scores.empty() || scores.size() > levels().size()) {
    throw InputError("an interval's scores do not fit the levels");
  }
}

const std::vector<double>& ConformalModel::levels() {
  static const std::vector<double> all = [] {
    std::vector<double> list;
    for (int percent = 1; percent < 100; ++percent) {
      list.push_back(percent / 100.0);
    }
    list.insert(list.end(), {0.995, 0.999});
    return list;
  }();
  return all;
}

IntervalWidth::IntervalWidth(const ConformalModel& model, const Table& table, double coverage)
    : model_(&model) {
  const auto levels = std::span(ConformalModel::levels()).first(model.scores.size());
  const auto level = std::ranges::lower_bound(levels, coverage - 1e-9);
  if (level == levels.end()) {
    throw InputError(
        fmt::format("this model's held-out rows vouch for a coverage of up to {}, not {}; ask for "
                    "less, or train on more rows or with train.folds",
                    levels.back(), coverage));
  }
  score_ = model.scores[level - levels.begin()];
  for (const ConformalModel::Factor& factor : model.factors) {
    lookups_.push_back(factor.bins.column.empty() ? std::nullopt
                                                  : std::optional(BinLookup(factor.bins, table)));
  }
}

double IntervalWidth::half_width(std::span<const float> cells, double prediction) const {
  double width = score_;
  for (std::size_t i = 0; i < lookups_.size(); ++i) {
    const ConformalModel::Factor& factor = model_->factors[i];
    width *=
        factor.values[lookups_[i] ? lookups_[i]->bin_of(cells) : factor.bins.of_number(prediction)];
  }
  return width;
}

}  // namespace descent
