#include "descent/run/judged_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "descent/core/random.hpp"
#include "descent/model/metrics/baseline.hpp"

namespace descent {
namespace {

/// A row of a held-out file counts from that file's start, so other training rows change nothing.
Random hashed(Random hash, const Rows& rows, const Table& table, const Encoder& encoder) {
  const Labels labels(table, encoder);
  const std::size_t start =
      !rows.empty() && rows.front() >= table.file_rows().train ? rows.front() : 0;
  for (const std::uint32_t row : rows) {
    const double truth = encoder.classes().empty()
                             ? labels.value(row, 0)
                             : static_cast<double>(labels.class_of(row).value_or(SIZE_MAX));
    hash = hash.fork(row - start).fork(std::bit_cast<std::uint32_t>(static_cast<float>(truth)));
  }
  return hash.fork(rows.size());
}

}  // namespace

Value describe_judged_rows(const Plan& plan) {
  const std::shared_ptr<const Table>& table = plan.first().data->table;
  const Encoder& encoder = plan.first().data->encoder;
  Metrics metrics;
  std::string headline;
  Random hash(0, "judged rows");
  for (const auto& [prefix, rows] :
       {std::pair<std::string, const Rows&>("validation_", plan.rows->validation),
        {"test_", plan.rows->test}}) {
    Baseline baseline(encoder.output());
    baseline.add(Labels(*table, encoder), rows);
    std::ranges::copy(baseline.result(prefix), std::back_inserter(metrics));
    headline = headline.empty() && !rows.empty() ? baseline.headline() : headline;
    hash = hashed(hash, rows, *table, encoder);
  }
  return Value::map({{"baseline", metrics_to_value(metrics)},
                     {"headline", headline.empty() ? metric_names(encoder.task()).at(1) : headline},
                     {"judged_rows", fmt::format("{:016x}", hash.bits())}});
}

}  // namespace descent
