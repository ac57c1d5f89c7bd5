#include "descent/report/event_file.hpp"

#include <fmt/format.h>

#include "descent/core/text.hpp"
#include "descent/formats/tensorboard.hpp"

namespace descent {
namespace {

double wall_time_now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string epoch_event(const EpochRow& row, double wall_time) {
  std::vector<TaggedScalar> scalars{{"epoch", static_cast<double>(row.epoch)},
                                    {"learning_rate", row.learning_rate},
                                    {"seconds", row.seconds}};
  for (const Metric& metric : row.metrics) {
    scalars.push_back({metric.name, metric.value});
  }
  return tensorboard_scalars(wall_time, row.step, scalars);
}

/// Earlier epochs are dated as if they had only just ended.
std::string history_events(const std::vector<EpochRow>& history) {
  double time = wall_time_now();
  for (const EpochRow& row : history) {
    time -= row.seconds;
  }
  std::string events = tensorboard_beginning(time);
  for (const EpochRow& row : history) {
    time += row.seconds;
    events += epoch_event(row, time);
  }
  return events;
}

/// A TensorBoard that is watching moves on only to a file whose name sorts later.
std::filesystem::path clear_for_event_file(const std::filesystem::path& folder) {
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (glob_matches("events.out.tfevents.*.descent", entry.path().filename().string())) {
      std::filesystem::remove(entry.path());
    }
  }
  return folder / fmt::format("events.out.tfevents.{:.6f}.descent", wall_time_now());
}

}  // namespace

EventFile::EventFile(const std::filesystem::path& folder, const std::vector<EpochRow>& history)
    : file_(clear_for_event_file(folder), history_events(history)) {}

void EventFile::append(const EpochRow& row) {
  pending_ += epoch_event(row, wall_time_now());
  if (std::chrono::steady_clock::now() - flushed_at_ > std::chrono::seconds(1)) {
    flush();
  }
}

void EventFile::flush() {
  file_.append(pending_);
  pending_.clear();
  flushed_at_ = std::chrono::steady_clock::now();
}

}  // namespace descent
