#include "descent/run/judged_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>
#include <set>

#include "descent/core/random.hpp"
#include "descent/core/text.hpp"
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

constexpr std::size_t sample_size = 64;

/// A bottom-k sketch (Cohen and Kaplan, 2007).
Value least_hashes(const Rows& rows, const Partition& partition) {
  std::set<std::uint32_t> least;
  for (const std::uint32_t row : rows) {
    const std::uint32_t hash = partition.row_hashes[row];
    if ((least.size() < sample_size || hash < *least.rbegin()) && least.insert(hash).second &&
        least.size() > sample_size) {
      least.erase(*least.rbegin());
    }
  }
  return fmt::format("{:08x}", fmt::join(least, " "));
}

}  // namespace

Value describe_judged_rows(const Plan& plan) {
  const std::shared_ptr<const Table>& table = plan.first().data->table;
  const Encoder& encoder = plan.first().data->encoder;
  Metrics metrics;
  std::string headline;
  Value sample = Value::map();
  Random hash(0, "judged rows");
  for (const auto& [part, rows] :
       {std::pair<std::string, const Rows&>("validation", plan.rows->validation),
        {"test", plan.rows->test}}) {
    Baseline baseline(encoder.output());
    baseline.add(Labels(*table, encoder), rows);
    std::ranges::copy(baseline.result(part + '_'), std::back_inserter(metrics));
    headline = headline.empty() && !rows.empty() ? baseline.headline() : headline;
    sample.set(part, least_hashes(rows, *plan.first().data->partition));
    hash = hashed(hash, rows, *table, encoder);
  }
  return Value::map({{"baseline", metrics_to_value(metrics)},
                     {"headline", headline.empty() ? metric_names(encoder.task()).at(1) : headline},
                     {"judged_rows", fmt::format("{:016x}", hash.bits())},
                     {"judged_sample", sample},
                     {"loss", loss_definition(to_value(plan.config))}});
}

Value loss_definition(const Value& settings) {
  Value definition = settings.at("loss");
  for (const char* key : {"class_weights", "target_transform"}) {
    if (const Value* setting = setting_in(settings, "data", key);
        setting != nullptr && *setting != "none") {
      definition.set(key, *setting);
    }
  }
  return definition;
}

bool is_own_loss(std::string_view metric) {
  return metric.ends_with("_loss") && !metric.ends_with("log_loss");
}

std::string_view advice_on_rows(const Value& first, const Value& second) {
  return (first.find("judged_sample") == nullptr) != (second.find("judged_sample") == nullptr)
             ? "An earlier release drew other splits from the same config, so train its run again"
             : "Train both on the same data and splits. If their input columns differ, give both "
               "the same data.split_by";
}

double share_of_common_rows(const Value& first, const Value& second, const std::string& part) {
  if (first.find("judged_rows") != nullptr && second.find("judged_rows") != nullptr &&
      first.at("judged_rows") == second.at("judged_rows")) {
    return 1;
  }
  if (setting_in(first, "judged_sample", part) == nullptr ||
      setting_in(second, "judged_sample", part) == nullptr) {
    return 0;
  }
  // Among the least hashes of the union, each run's sample is complete.
  std::map<std::string, int> runs_with;
  for (const Value* run : {&first, &second}) {
    for (const std::string& hash : split(run->at("judged_sample").at(part).text(), ' ')) {
      ++runs_with[hash];
    }
  }
  double common = 0;
  double all = 0;
  for (const auto& [hash, runs] : runs_with | std::views::take(sample_size)) {
    common += runs == 2 ? 2 : 0;
    all += runs;
  }
  return common / all;
}

}  // namespace descent
