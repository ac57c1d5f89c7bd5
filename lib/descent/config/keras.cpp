#include <array>

#include "descent/config/foreign_class.hpp"
#include "descent/config/keras_schedules.hpp"
#include "descent/core/text.hpp"

namespace descent::foreign {
namespace {

struct KerasClip {
  const char* key;
  const char* constraint;
};

constexpr std::array<KerasClip, 3> keras_clips{{{"clipnorm", "clip_norm"},
                                                {"global_clipnorm", "clip_global_norm"},
                                                {"clipvalue", "clip_value"}}};

/// Keys that only load while they are null, and what to do instead.
constexpr std::array<std::pair<const char*, const char*>, 3> keras_only{
    {{"ema_overwrite_frequency", "has no equivalent: `averaging` never overwrites the weights"},
     {"loss_scale_factor", "has no equivalent: no loss is scaled here; remove it"},
     {"gradient_accumulation_steps", "is no part of an optimizer here; use `train.accumulate`"}}};

Class keras_class(std::string name, std::string type, const std::vector<Field>& own,
                  Value form = Value::map()) {
  std::vector<Field> fields{{"name", "", Value()},
                            {"learning_rate", "learning_rate", name == "SGD" ? 1e-2 : 1e-3},
                            {"weight_decay", "weight_decay", name == "AdamW" ? 4e-3 : 0.0},
                            {"use_ema", "", false},
                            {"ema_momentum", "", 0.99}};
  for (const KerasClip& clip : keras_clips) {
    fields.push_back({clip.key, "", Value()});
  }
  for (const auto& [key, remedy] : keras_only) {
    fields.push_back({key, "", Value()});
  }
  fields.insert(fields.end(), own.begin(), own.end());
  return {std::move(name), std::move(type), std::move(fields), std::move(form)};
}

std::vector<Class> keras_classes() {
  const Field momentum{"momentum", "momentum", 0.0};
  const Field beta1{"beta_1", "beta1", 0.9};
  const Field beta2{"beta_2", "beta2", 0.999};
  const Field epsilon{"epsilon", "epsilon", 1e-7};
  const std::vector<Field> adam{beta1, beta2, epsilon, {"amsgrad", "amsgrad", false}};
  return {
      keras_class("SGD", "sgd", {momentum, {"nesterov", "nesterov", false}},
                  Value::map({{"lr_in_momentum", true}})),
      keras_class("Adam", "adam", adam, Value::map({{"epsilon_hat", true}})),
      keras_class("AdamW", "adamw", adam, Value::map({{"epsilon_hat", true}})),
      keras_class(
          "RMSprop", "rmsprop",
          {{"rho", "rho", 0.9}, momentum, epsilon, {"centered", "centered", false}},
          Value::map(
              {{"initial_accumulator", 0.0}, {"epsilon_in_sqrt", true}, {"lr_in_momentum", true}})),
      keras_class("Adagrad", "adagrad",
                  {{"initial_accumulator_value", "initial_accumulator", 0.1}, epsilon},
                  Value::map({{"epsilon_in_sqrt", true}})),
      keras_class("Adadelta", "adadelta", {{"rho", "rho", 0.95}, epsilon}),
      keras_class("Adamax", "adamax", {beta1, beta2, epsilon},
                  Value::map({{"epsilon_outside", true}})),
      keras_class("Nadam", "nadam", {beta1, beta2, epsilon}, Value::map({{"momentum_decay", 1}})),
      keras_class("Lion", "lion", {beta1, {"beta_2", "beta2", 0.99}}),
      keras_class("Lamb", "lamb", {beta1, beta2, epsilon})};
}

void check_keras_formula(const Value& rule, const Place& place) {
  if (rule.at("type") == "lamb" && rule.at("weight_decay") != 0) {
    (place / "weight_decay")
        .report(rule.at("weight_decay"),
                "has no equivalent: Keras's Lamb decays before the step, and `type: lamb` inside "
                "the trust ratio");
  }
}

void read_clip(const Value& config, Value& recipe, const Place& place) {
  for (const KerasClip& clip : keras_clips) {
    const Value& threshold = config.at(clip.key);
    if (threshold.is_null() || threshold == 0) {
      continue;
    }
    if (recipe.find("constraint") != nullptr) {
      (place / clip.key).report(threshold, "Keras takes only one kind of clipping; keep one");
    }
    recipe.set("constraint", Value::map({{"type", clip.constraint}, {"threshold", threshold}}));
  }
}

void write_clip(const Value& recipe, Value& config, const Place& place) {
  const std::string type = type_of_section(recipe, "constraint");
  for (const KerasClip& clip : keras_clips) {
    if (type == clip.constraint) {
      config.set(clip.key, recipe.at("constraint").at("threshold"));
      return;
    }
  }
  if (type != "none") {
    place.report(recipe.at("constraint"),
                 "Keras's optimizer takes just one of clip_value, clip_norm and clip_global_norm");
  }
}

void write_ema(const Value& averaging, Value& config, const Place& place) {
  if (averaging.at("warmup").boolean()) {
    (place / "warmup").report(averaging, "Keras's average has no equivalent of this");
  }
  config.set("use_ema", true);
  config.set("ema_momentum", averaging.at("decay"));
}

}  // namespace

const Tool& keras() {
  static const Tool tool{"Keras", keras_classes()};
  return tool;
}

Value read_keras(const Value& json, const Place& place) {
  const Object optimizer = read_object(json, keras(), place);
  if (optimizer.of == nullptr) {
    return {};
  }
  const Value& config = optimizer.config;
  const Place inside = place / "config";
  Value recipe = Value::map({{"optimizer", optimizer.section()}});
  check_keras_formula(recipe.at("optimizer"), inside);
  for (const auto& [key, remedy] : keras_only) {
    if (!config.at(key).is_null()) {
      (inside / key).report(config.at(key), remedy);
    }
  }
  if (config.at("learning_rate").is_map()) {
    const ScheduledRate rate =
        read_keras_schedule(config.at("learning_rate"), inside / "learning_rate");
    recipe.find("optimizer")->set("learning_rate", rate.learning_rate);
    recipe.set("schedule", rate.schedule);
  }
  read_clip(config, recipe, inside);
  if (config.at("use_ema").boolean()) {
    recipe.set("averaging", Value::map({{"decay", config.at("ema_momentum")}, {"warmup", false}}));
  }
  return recipe;
}

Value write_keras(const Value& recipe, const Place& place) {
  const Value rule = plain_rule(recipe, true);
  const Class* of = keras().of_type(rule.at("type").text());
  if (of == nullptr) {
    (place / "optimizer")
        .report(rule, "Keras has no equivalent of " + quote(rule.at("type").text()));
    return {};
  }
  check_keras_formula(rule, place / "optimizer");
  Value config = write_config(rule, *of, keras(), place / "optimizer");
  // Null is how Keras writes no decay, but its AdamW insists on a number.
  if (config.at("weight_decay") == 0 && of->name != "AdamW") {
    config.set("weight_decay", Value());
  }
  if (type_of_section(recipe, "schedule") != "none") {
    config.set("learning_rate",
               write_keras_schedule({rule.at("learning_rate"), recipe.at("schedule")},
                                    place / "schedule"));
  }
  write_clip(recipe, config, place / "constraint");
  if (type_of_section(recipe, "averaging") != "none") {
    write_ema(recipe.at("averaging"), config, place / "averaging");
  }
  refuse_other_sections(recipe, {"optimizer", "schedule", "constraint", "averaging"}, keras(),
                        place);
  return keras_json("keras.optimizers", *of, config);
}

}  // namespace descent::foreign
