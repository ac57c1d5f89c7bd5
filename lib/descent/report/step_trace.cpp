#include "descent/report/step_trace.hpp"

#include <algorithm>

#include "descent/core/error.hpp"

namespace descent {

bool StepTrace::merge_into(Span& span, const Span& next) const {
  if (span.first_step / width_ != next.first_step / width_) {
    return false;
  }
  span.steps += next.steps;
  const double share = static_cast<double>(next.steps) / static_cast<double>(span.steps);
  span.mean_loss += (next.mean_loss - span.mean_loss) * share;
  span.highest_loss = std::max(span.highest_loss, next.highest_loss);
  return true;
}

void StepTrace::widen() {
  width_ *= 2;
  std::size_t last = 0;
  for (std::size_t i = 1; i < spans_.size(); ++i) {
    if (!merge_into(spans_[last], spans_[i])) {
      spans_[++last] = spans_[i];
    }
  }
  spans_.resize(last + 1);
}

void StepTrace::add(std::int64_t step, double loss, double learning_rate) {
  const Span next{step, 1, loss, loss, learning_rate};
  while (spans_.empty() || !merge_into(spans_.back(), next)) {
    if (spans_.size() < max_spans) {
      spans_.push_back(next);
      return;
    }
    widen();
  }
}

void StepTrace::rewind(std::int64_t step) {
  std::erase_if(spans_, [step](const Span& span) { return span.first_step >= step; });
  if (spans_.empty()) {
    width_ = 1;
    return;
  }
  Span& last = spans_.back();
  last.steps = std::min(last.steps, step - last.first_step);
}

Value StepTrace::to_value() const {
  Value spans = Value::list();
  for (const Span& span : spans_) {
    spans.push_back(Value::list(
        {span.first_step, span.steps, span.mean_loss, span.highest_loss, span.learning_rate}));
  }
  Value value = Value::map({{"width", width_}});
  value.set("spans", std::move(spans));
  return value;
}

StepTrace StepTrace::from_value(const Value& value) {
  StepTrace trace;
  trace.width_ = std::max<std::int64_t>(1, value.at("width").integer());
  for (const Value& span : value.at("spans").items()) {
    const std::vector<Value>& cells = span.items();
    if (cells.size() != 5) {
      throw InputError("a span of steps must have five numbers");
    }
    trace.spans_.push_back({cells[0].integer(), cells[1].integer(), cells[2].number(),
                            cells[3].number(), cells[4].number()});
  }
  return trace;
}

}  // namespace descent
