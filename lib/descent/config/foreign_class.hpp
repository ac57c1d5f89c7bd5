#pragma once

#include <string>
#include <vector>

#include "descent/core/problems.hpp"
#include "descent/core/value.hpp"

namespace descent::foreign {

/// One key of another tool's config.
struct Field {
  std::string theirs;
  /// Empty if it is not simply one of our options under another name.
  std::string ours;
  /// The tool's default; `required` if it has none.
  Value fallback;
};

inline constexpr const char* required = "required";

/// Another tool's optimizer or schedule, as one of our types.
struct Class {
  std::string name;
  std::string type;
  std::vector<Field> fields;
  /// Our remaining options, at the values that give the tool's formula.
  Value form = Value::map();

  const Field* field(std::string_view theirs) const;
};

struct Tool {
  std::string name;
  std::vector<Class> classes;

  const Class* named(std::string_view class_name) const;
  const Class* of_type(std::string_view type) const;
};

const Tool& keras();
const Tool& tfjs();

// Between recipe trees and a tool's JSON. After a problem the result may be null.
Value read_keras(const Value& json, const Place& place);
Value read_tfjs(const Value& json, const Place& place);
Value write_keras(const Value& recipe, const Place& place);
Value write_tfjs(const Value& recipe, const Place& place);

// Reading

/// Null unless this is a map with `class_name` or `className`.
const Value* class_name_in(const Value& json);

/// A checked config.
struct Object {
  /// Null if a problem was reported.
  const Class* of = nullptr;
  /// By the tool's keys, with its defaults filled in.
  Value config;

  /// With its type and all of its options.
  Value section() const;
};

Object read_object(const Value& json, const Tool& tool, const Place& place);

// Writing

/// The config of a section: each field, by default its fallback. Reports options that do not fit.
Value write_config(const Value& section, const Class& of, const Tool& tool, const Place& place);

/// As Keras serializes an object.
Value keras_json(const char* module, const Class& of, const Value& config);

/// The type of the recipe's section; "none" also if it is absent, empty or a constant schedule.
std::string type_of_section(const Value& recipe, std::string_view key);

/// The recipe's optimizer. Types that only rename another become that one, and `lr_in_momentum`
/// becomes `tools_form` where it changes nothing.
Value plain_rule(const Value& recipe, bool tools_form);

/// Reports each section that is in use and not among `expressible`.
void refuse_other_sections(const Value& recipe, const std::vector<std::string>& expressible,
                           const Tool& tool, const Place& place);

}  // namespace descent::foreign
