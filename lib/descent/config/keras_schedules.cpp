#include "descent/config/keras_schedules.hpp"

#include <algorithm>
#include <cmath>

#include "descent/config/foreign_class.hpp"
#include "descent/core/options.hpp"
#include "descent/core/text.hpp"

namespace descent::foreign {
namespace {

Class schedule_class(std::string name, std::string type, std::vector<Field> fields,
                     Value form = Value::map()) {
  fields.push_back({"name", "", Value()});
  form.set("warmup_steps", 0);
  // Both are spelt out so that no timing shows through from the layers under a config.
  if (std::ranges::find(fields, "total_steps", &Field::ours) == fields.end()) {
    form.set("total_steps", Value());
  }
  return {std::move(name), std::move(type), std::move(fields), std::move(form)};
}

std::vector<Class> schedule_classes() {
  const Field initial{"initial_learning_rate", "", required};
  const Field length{"decay_steps", "total_steps", required};
  const Field alpha{"alpha", "end_factor", 0.0};
  const std::vector<Field> decay{initial,
                                 {"decay_steps", "decay_steps", required},
                                 {"decay_rate", "decay_rate", required},
                                 {"staircase", "staircase", false}};
  return {schedule_class("ExponentialDecay", "exponential", decay),
          schedule_class("InverseTimeDecay", "inverse_time", decay, Value::map({{"power", 1}})),
          schedule_class("PolynomialDecay", "polynomial",
                         {initial,
                          length,
                          {"end_learning_rate", "end_factor", 1e-4},
                          {"power", "power", 1.0},
                          {"cycle", "", false}}),
          schedule_class(
              "CosineDecay", "cosine",
              {initial, length, alpha, {"warmup_target", "", Value()}, {"warmup_steps", "", 0}}),
          schedule_class("CosineDecayRestarts", "cosine_restarts",
                         {initial,
                          {"first_decay_steps", "period", required},
                          {"t_mul", "period_mult", 2.0},
                          {"m_mul", "peak_mult", 1.0},
                          alpha}),
          schedule_class(
              "PiecewiseConstantDecay", "multistep",
              {{"boundaries", "milestones", Value::list()}, {"values", "factor", Value::list()}})};
}

const Tool& keras_schedules() {
  static const Tool tool{"Keras", schedule_classes()};
  return tool;
}

/// Keras changes the rate after a boundary, and `multistep` at a milestone.
ScheduledRate read_piecewise(const Object& object, const Place& place) {
  const auto rates = from_value<std::vector<double>>(object.config.at("values"));
  const auto boundaries = from_value<std::vector<double>>(object.config.at("boundaries"));
  if (boundaries.empty() || rates.size() != boundaries.size() + 1 || rates.front() <= 0 ||
      !std::ranges::is_sorted(boundaries)) {
    place.report(object.config,
                 "needs rising `boundaries` and one more of `values`, the first above 0");
    return {};
  }
  const double factor = rates[1] / rates[0];
  Value milestones = Value::list();
  for (std::size_t i = 0; i < boundaries.size(); ++i) {
    constexpr double float_rounding = 1e-7;
    if (std::abs(rates[i] * factor - rates[i + 1]) > float_rounding * rates[i + 1]) {
      (place / "values")
          .report(object.config.at("values"),
                  "has no equivalent unless each is the same multiple of the one before");
    }
    milestones.push_back(std::llround(std::floor(boundaries[i])) + 1);
  }
  Value schedule = object.section();
  schedule.set("milestones", milestones);
  schedule.set("factor", factor);
  return {rates.front(), schedule};
}

void write_piecewise(Value& config, double rate) {
  auto boundaries = from_value<std::vector<std::int64_t>>(config.at("boundaries"));
  std::ranges::sort(boundaries);
  std::vector<double> rates{rate};
  for (std::int64_t& boundary : boundaries) {
    --boundary;
    rates.push_back(rates.back() * config.at("values").number());
  }
  config.set("boundaries", Value::list_of(boundaries));
  config.set("values", Value::list_of(rates));
}

/// Restates the schedules that are special cases of one that Keras has.
void generalize(Value& schedule) {
  if (schedule.at("type") == "step") {
    schedule.set("type", "exponential");
    schedule.set("decay_steps", schedule.at("step_size"));
    schedule.set("decay_rate", schedule.at("factor"));
    schedule.set("staircase", true);
    schedule.erase("step_size");
    schedule.erase("factor");
  } else if (schedule.at("type") == "linear" && schedule.at("start_factor") == 1) {
    schedule.set("type", "polynomial");
    schedule.set("power", 1.0);
    schedule.erase("start_factor");
  }
}

}  // namespace

ScheduledRate read_keras_schedule(const Value& json, const Place& place) {
  const Object object = read_object(json, keras_schedules(), place);
  if (object.of == nullptr) {
    return {};
  }
  const Value& config = object.config;
  const Place inside = place / "config";
  if (object.of->type == "multistep") {
    return read_piecewise(object, inside);
  }
  ScheduledRate rate{config.at("initial_learning_rate"), object.section()};
  if (object.of->type == "cosine" && !config.at("warmup_target").is_null()) {
    (inside / "warmup_target")
        .report(config.at("warmup_target"),
                "Keras's warm-up has no equivalent, as ours is (step + 1) / warmup_steps; write a "
                "`schedule` section instead");
  }
  if (object.of->type == "polynomial") {
    if (config.at("cycle").boolean()) {
      (inside / "cycle").report(config.at("cycle"), "a polynomial that cycles has no equivalent");
    }
    if (rate.learning_rate.number() <= 0) {
      (inside / "initial_learning_rate").report(rate.learning_rate, "must be above 0");
      return {};
    }
    rate.schedule.set("end_factor",
                      config.at("end_learning_rate").number() / rate.learning_rate.number());
  }
  return rate;
}

Value write_keras_schedule(ScheduledRate rate, const Place& place) {
  for (const auto& [key, value] : rate.schedule.entries()) {
    const auto has_unit = [](const Value& length) { return length.is_text(); };
    if (key != "type" &&
        std::ranges::any_of(value.is_list() ? value.items() : std::vector{value}, has_unit)) {
      (place / key).report(value, "Keras counts steps; give this as a bare number");
      return {};
    }
  }
  generalize(rate.schedule);
  const std::string& type = rate.schedule.at("type").text();
  const Class* of = keras_schedules().of_type(type);
  if (of == nullptr) {
    place.report(rate.schedule, "Keras has no equivalent of this " + quote(type) + " schedule");
    return {};
  }
  Value config = write_config(rate.schedule, *of, keras_schedules(), place);
  if (const Value* length = config.find("decay_steps"); length != nullptr && length->is_null()) {
    (place / "total_steps").report(rate.schedule, "Keras needs the schedule's length; set it");
  }
  const double initial = rate.learning_rate.number();
  if (type == "multistep") {
    write_piecewise(config, initial);
  } else {
    config.set("initial_learning_rate", initial);
  }
  if (type == "polynomial") {
    config.set("end_learning_rate", initial * rate.schedule.at("end_factor").number());
  }
  return keras_json("keras.optimizers.schedules", *of, config);
}

}  // namespace descent::foreign
