#include "event_stream.hpp"

#include <chrono>
#include <utility>

#include "console.hpp"
#include "descent/formats/files.hpp"
#include "descent/formats/json.hpp"

namespace trainer {
namespace {

using descent::Value;

class EpochEvents final : public descent::Observer {
 public:
  EpochEvents(EventStream& events, Value start, Value source)
      : events_(events), start_(std::move(start)), source_(std::move(source)) {}

  void on_start(const descent::FitView&) override {
    if (!start_.is_null()) {
      events_.start(start_);
    }
  }

  void on_epoch(const descent::FitView&, const descent::EpochRow& row) override {
    Value details = source_;
    details.set("epoch", row.epoch);
    details.set("step", row.step);
    details.set("learning_rate", row.learning_rate);
    for (const descent::Metric& metric : row.metrics) {
      details.set(metric.name, metric.value);
    }
    details.set("seconds", row.seconds);
    events_.write("epoch", details);
  }

 private:
  EventStream& events_;
  Value start_;
  Value source_;
};

}  // namespace

EventStream::EventStream(const std::string& path, bool appends) : path_(path), appends_(appends) {
  if (path.empty() || path == "-") {
    return;
  }
  descent::refuse_other_extension(path, {".jsonl", ".ndjson", ".json"});
  descent::claim_output(path, R"({"event":)");
  // Opening a pipe would wait for its reader.
  if (!std::filesystem::exists(path) && !std::ofstream(path)) {
    throw descent::InputError(path + ": cannot write the events there; choose another file");
  }
}

void EventStream::open(bool appends) {
  if (!path_.empty() && path_ != "-" && !file_.is_open()) {
    file_.open(path_, appends ? std::ios::app : std::ios::trunc);
    file_ << std::exchange(held_back_, {});
  }
}

void EventStream::start(const Value& details) {
  open(appends_);
  write("start", details);
}

void EventStream::write(const std::string& event, const Value& details) {
  if (path_.empty()) {
    return;
  }
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  Value line = Value::map({{"event", event}, {"time", now.count()}});
  std::ranges::copy(details.entries(), std::back_inserter(line.entries()));
  const std::lock_guard lock(mutex_);
  if (path_ == "-") {
    print(to_json(line) + '\n');
  } else if (!file_.is_open() && file_) {
    held_back_ += to_json(line) + '\n';
  } else if (!(file_ << to_json(line) + '\n' << std::flush)) {
    throw descent::SystemError(path_ + ": cannot write the events");
  }
}

void EventStream::warn(const std::string& message) {
  write("warning", Value::map({{"message", message}}));
}

void EventStream::end(const Value& summary) {
  if (!std::exchange(has_ended_, true)) {
    open(true);
    write("end", summary);
  }
}

std::unique_ptr<descent::Observer> EventStream::observe_run(Value start) {
  return std::make_unique<EpochEvents>(*this, std::move(start), Value::map());
}

std::unique_ptr<descent::Observer> EventStream::observe_repeat(Value source) {
  return std::make_unique<EpochEvents>(*this, Value(), std::move(source));
}

}  // namespace trainer
