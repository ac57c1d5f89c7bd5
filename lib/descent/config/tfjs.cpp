#include "descent/config/foreign_class.hpp"
#include "descent/core/text.hpp"

namespace descent::foreign {
namespace {

/// What a float32 backend gives for an epsilon of null.
constexpr double backend_epsilon = 1e-7;

Class tfjs_class(std::string name, std::string type, const Value& rate, std::vector<Field> fields,
                 Value form) {
  fields.insert(fields.begin(), {"learningRate", "learning_rate", rate});
  form.set("weight_decay", 0.0);
  return {std::move(name), std::move(type), std::move(fields), std::move(form)};
}

std::vector<Class> tfjs_classes() {
  const Field beta1{"beta1", "beta1", 0.9};
  const Field beta2{"beta2", "beta2", 0.999};
  const Field epsilon{"epsilon", "epsilon", backend_epsilon};
  return {
      tfjs_class("SGD", "sgd", required, {},
                 Value::map({{"momentum", 0.0}, {"nesterov", false}, {"lr_in_momentum", false}})),
      tfjs_class("Momentum", "sgd", required,
                 {{"momentum", "momentum", required}, {"useNesterov", "nesterov", false}},
                 Value::map({{"lr_in_momentum", false}})),
      tfjs_class("Adam", "adam", 1e-3, {beta1, beta2, epsilon},
                 Value::map({{"amsgrad", false}, {"epsilon_hat", false}})),
      tfjs_class("Adamax", "adamax", 2e-3, {beta1, beta2, epsilon, {"decay", "", 0.0}},
                 Value::map({{"epsilon_outside", true}})),
      tfjs_class("Adagrad", "adagrad", required,
                 {{"initialAccumulatorValue", "initial_accumulator", 0.1}},
                 Value::map({{"epsilon", backend_epsilon}, {"epsilon_in_sqrt", true}})),
      tfjs_class("Adadelta", "adadelta", 1e-3, {{"rho", "rho", 0.95}, epsilon}, Value::map()),
      tfjs_class("RMSProp", "rmsprop", required,
                 {{"decay", "rho", 0.9},
                  {"momentum", "momentum", 0.0},
                  epsilon,
                  {"centered", "centered", false}},
                 Value::map({{"initial_accumulator", 0.0},
                             {"epsilon_in_sqrt", true},
                             {"lr_in_momentum", true}}))};
}

void check_tfjs_formula(const Value& rule, const Place& place) {
  if (rule.at("type") == "adadelta") {
    place.report(rule,
                 "TF.js's Adadelta divides by the average from before the step, unlike the paper "
                 "and `type: adadelta`; the two have no equivalent");
  } else if (rule.at("type") == "rmsprop" && rule.at("centered").boolean()) {
    (place / "centered")
        .report(rule.at("centered"),
                "TF.js's centered RMSProp subtracts epsilon under the root, where `type: rmsprop` "
                "adds it; the two have no equivalent");
  }
}

/// TF.js's only schedule: Adamax's rate is divided by 1 + decay * step.
const Class& adamax_decay() {
  static const Class decay{"Adamax",
                           "inverse_time",
                           {{"decay", "decay_rate", 0.0}},
                           Value::map({{"decay_steps", 1},
                                       {"staircase", false},
                                       {"power", 1},
                                       {"warmup_steps", 0},
                                       {"total_steps", Value()}})};
  return decay;
}

const Class* tfjs_class_for(Value& rule) {
  if (rule.at("type") == "adamw") {
    rule.set("type", "adam");
  }
  if (rule.at("type") == "sgd" && (rule.at("momentum") != 0 || rule.at("nesterov").boolean())) {
    return tfjs().named("Momentum");
  }
  return tfjs().of_type(rule.at("type").text());
}

}  // namespace

const Tool& tfjs() {
  static const Tool tool{"TF.js", tfjs_classes()};
  return tool;
}

Value read_tfjs(const Value& json, const Place& place) {
  const Object optimizer = read_object(json, tfjs(), place);
  if (optimizer.of == nullptr) {
    return {};
  }
  Value recipe = Value::map({{"optimizer", optimizer.section()}});
  check_tfjs_formula(recipe.at("optimizer"), place / "config");
  if (optimizer.of->type == "adamax" && optimizer.config.at("decay") != 0) {
    recipe.set("schedule", Object{&adamax_decay(), optimizer.config}.section());
  }
  return recipe;
}

Value write_tfjs(const Value& recipe, const Place& place) {
  Value rule = plain_rule(recipe, recipe.at("optimizer").at("type") == "rmsprop");
  const Class* of = tfjs_class_for(rule);
  if (of == nullptr) {
    (place / "optimizer")
        .report(rule, "TF.js has no equivalent of " + quote(rule.at("type").text()));
    return {};
  }
  check_tfjs_formula(rule, place / "optimizer");
  Value config = write_config(rule, *of, tfjs(), place / "optimizer");
  std::vector<std::string> written{"optimizer"};
  if (of->type == "adamax" && type_of_section(recipe, "schedule") == adamax_decay().type) {
    const Value decay =
        write_config(recipe.at("schedule"), adamax_decay(), tfjs(), place / "schedule");
    config.set("decay", decay.at("decay"));
    written.emplace_back("schedule");
  }
  refuse_other_sections(recipe, written, tfjs(), place);
  return Value::map({{"class_name", of->name}, {"config", config}});
}

}  // namespace descent::foreign
