#include "descent/config/schema.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "descent/config/foreign_class.hpp"
#include "descent/core/codec.hpp"
#include "descent/core/text.hpp"

// `errorMessage` and `patternErrorMessage` are read by editors and ignored by other validators.
namespace descent {
namespace {

Value schema_of_type(const char* type) { return Value::map({{"type", type}}); }

Value reference_to(const std::string& name) {
  return Value::map({{"$ref", "#/definitions/" + name}});
}

Value with_property(const std::string& key, Value schema) {
  return Value::map({{"properties", Value::map({{key, std::move(schema)}})}});
}

/// The alternatives of those schemas that are only an `anyOf` take their place.
Value flat_any_of(const std::vector<Value>& schemas) {
  std::vector<Value> flat;
  for (const Value& schema : schemas) {
    const Value* inner = schema.find("anyOf");
    if (inner != nullptr && schema.entries().size() == 1) {
      flat.insert(flat.end(), inner->items().begin(), inner->items().end());
    } else {
      flat.push_back(schema);
    }
  }
  return any_of(std::move(flat));
}

Value or_null(const Value& schema) { return flat_any_of({schema, schema_of_type("null")}); }

/// The schema's patterns have no flag for this, so "sgd" becomes "[Ss][Gg][Dd]".
Value in_any_case(const std::vector<std::string>& words) {
  std::string pattern;
  for (const char letter : join(words, "|")) {
    const bool is_small = letter >= 'a' && letter <= 'z';
    pattern += is_small ? fmt::format("[{:c}{}]", letter - 'a' + 'A', letter) : std::string{letter};
  }
  return Value::map({{"type", "string"},
                     {"pattern", fmt::format("^({})$", pattern)},
                     {"patternErrorMessage", "Expected one of: " + join(words)}});
}

/// The `enum` is what an editor offers.
Value one_of_words(const std::vector<std::string>& words) {
  return any_of({Value::map({{"enum", Value::list_of(words)}}), in_any_case(words)});
}

std::vector<std::string> words_in(const Value& list) {
  std::vector<std::string> words;
  for (const Value& word : list.items()) {
    words.push_back(word.text());
  }
  return words;
}

/// Keras's and TF.js's form. `name_key` is either tool's spelling of the class's key.
Value foreign_optimizer_schema(const std::string& name_key) {
  std::map<std::string, Value> fields_by_class;
  for (const foreign::Tool* tool : {&foreign::keras(), &foreign::tfjs()}) {
    for (const foreign::Class& of : tool->classes) {
      Value& fields = fields_by_class.try_emplace(of.name, Value::map()).first->second;
      for (const foreign::Field& field : of.fields) {
        fields.set(field.theirs, Value::map());
      }
    }
  }
  Value names = Value::list();
  Value cases = Value::list();
  for (const auto& [name, fields] : fields_by_class) {
    const Value config = Value::map({{"properties", fields}, {"additionalProperties", false}});
    names.push_back(name);
    cases.push_back(Value::map({{"if", with_property(name_key, Value::map({{"const", name}}))},
                                {"then", with_property("config", config)}}));
  }
  const Value properties = Value::map({{name_key, Value::map({{"enum", names}})},
                                       {"config", schema_of_type("object")},
                                       {"module", schema_of_type("string")},
                                       {"registered_name", Value::map()}});
  return Value::map({{"title", "an optimizer of Keras or TF.js"},
                     {"required", Value::list({name_key})},
                     {"properties", properties},
                     {"additionalProperties", false},
                     {"allOf", cases}});
}

/// Applies `schema` to a map whose `type` fits or is absent.
Value where_type_is(const Value& type, const Value& schema) {
  Value condition = with_property("type", type);
  condition.set("type", "object");
  return Value::map({{"if", condition}, {"then", schema}});
}

/// A new type may come with resets of the keys that the old one had.
void allow_resets_of_other_types(Value& form, std::span<const Value> all_forms) {
  std::set<std::string> others;
  for (const Value& other : all_forms) {
    for (const Value::Entry& property : other.at("properties").entries()) {
      if (form.at("properties").find(property.key) == nullptr) {
        others.insert(property.key);
      }
    }
  }
  if (others.empty()) {
    return;
  }
  Value reset = schema_of_type("null");
  reset.set("errorMessage", fmt::format("Type {} has no such option.", form.at("title").text()));
  const std::string pattern = fmt::format("^({})$", join({others.begin(), others.end()}, "|"));
  form.set("patternProperties", Value::map({{pattern, reset}}));
}

/// Rewrites a codec's schema. Each kind of typed section is defined once, under the first key that
/// has it, and each of its types as "KEY.TYPE".
class SchemaWidener {
 public:
  Value widen(Value schema, const std::string& key) {
    if (const Value* forms = schema.find("anyOf")) {
      return widen_alternatives(forms->items(), key);
    }
    if (const Value* word = schema.find("const")) {
      return one_of_words({word->text()});
    }
    if (const Value* words = schema.find("enum")) {
      return one_of_words(words_in(*words));
    }
    if (schema == schema_of_type("boolean")) {
      return any_of({schema, in_any_case({"true", "false", "yes", "no", "on", "off"})});
    }
    if (Value* item = schema.find("items")) {
      *item = widen(*item, key);
    }
    if (Value* entry = schema.find("additionalProperties"); entry != nullptr && entry->is_map()) {
      *entry = or_null(widen(*entry, key));
    }
    if (Value* properties = schema.find("properties")) {
      for (auto& [name, option] : properties->entries()) {
        option = widen_option(option, name);
      }
    }
    return schema;
  }

  const Value& definitions() const { return definitions_; }

 private:
  Value widen_alternatives(const std::vector<Value>& forms, const std::string& key) {
    const bool is_typed = forms.back().find("title") != nullptr;
    if (is_typed) {
      const auto [kind, is_new] = kinds_.try_emplace(words_in(forms.front().at("enum")), key);
      if (is_new) {
        define_kind(key, kind->first, std::span(forms).subspan(1));
      }
      return reference_to(kind->second);
    }
    std::vector<Value> widened;
    widened.reserve(forms.size());
    for (const Value& form : forms) {
      widened.push_back(widen(form, key));
    }
    return flat_any_of(widened);
  }

  /// An editor inserts the default along with the key, so a whole section of them is left out.
  Value widen_option(const Value& declared, const std::string& key) {
    Value option = widen(declared, key);
    if (const Value* help = declared.find("description")) {
      option.set("description", *help);
    }
    const Value* fallback = declared.find("default");
    if (fallback == nullptr || fallback->is_null()) {
      return option;
    }
    if (!fallback->is_map()) {
      option.set("default", *fallback);
    } else if (fallback->find("type") != nullptr) {
      option.set("default", is_plain_type(*fallback) ? fallback->at("type") : *fallback);
    }
    return option;
  }

  /// Whether all of a section's options are at the defaults of its type.
  bool is_plain_type(const Value& section) const {
    return std::ranges::any_of(declared_types_, [&section](const Value& form) {
      return std::ranges::all_of(section.entries(), [&form](const Value::Entry& entry) {
        const Value* option = form.at("properties").find(entry.key);
        const char* keyword = entry.key == "type" ? "const" : "default";
        const Value* expected = option != nullptr ? option->find(keyword) : nullptr;
        return expected != nullptr && *expected == entry.value;
      });
    });
  }

  /// With `if` an editor blames the wrong key; with `anyOf` it would blame the whole section.
  void define_kind(const std::string& kind, const std::vector<std::string>& types,
                   std::span<const Value> forms) {
    Value cases = Value::list();
    std::vector<Value> untyped;
    for (const Value& form : forms) {
      const std::string& type = form.at("title").text();
      untyped.push_back(define_type(kind, form, forms));
      cases.push_back(where_type_is(in_any_case({type}), untyped.back()));
      cases.items().back().find("if")->set("required", Value::list({"type"}));
    }
    if (kind == "optimizer") {
      untyped.push_back(foreign_optimizer_schema("class_name"));
      untyped.push_back(foreign_optimizer_schema("className"));
    }
    cases.push_back(where_type_is(schema_of_type("null"), any_of(std::move(untyped))));
    Value section = flat_any_of({one_of_words(types), schema_of_type("object")});
    section.set("properties", Value::map({{"type", or_null(one_of_words(types))}}));
    section.set("allOf", cases);
    definitions_.set(kind, std::move(section));
  }

  Value define_type(const std::string& kind, const Value& declared,
                    std::span<const Value> all_forms) {
    declared_types_.push_back(declared);
    Value form = widen(declared, kind);
    form.find("properties")->set("type", Value::map());
    allow_resets_of_other_types(form, all_forms);
    const std::string name = kind + '.' + form.at("title").text();
    definitions_.set(name, std::move(form));
    return reference_to(name);
  }

  std::map<std::vector<std::string>, std::string> kinds_;
  std::vector<Value> declared_types_;
  Value definitions_ = Value::map();
};

Value optional_key(const Value& schema, const char* help) {
  Value option = or_null(schema);
  option.set("description", help);
  return option;
}

}  // namespace

Value file_schema(const Value& declared, const std::vector<std::string>& presets) {
  Value properties = Value::map(
      {{"extends",
        optional_key(
            Codec<std::vector<std::filesystem::path>>::schema({}),
            "Config files that this one builds on. A later file overrides an earlier one.")},
       {"preset",
        optional_key(
            one_of_words(presets),
            "A built-in set of settings to start from. Every other setting overrides it.")}});
  SchemaWidener widener;
  const Value settings = widener.widen(declared, "");
  for (const auto& [key, option] : settings.at("properties").entries()) {
    properties.set(key, option);
  }
  return Value::map({{"$schema", "http://json-schema.org/draft-07/schema#"},
                     {"title", "trainer config"},
                     {"type", Value::list({"object", "null"})},
                     {"properties", properties},
                     {"additionalProperties", false},
                     {"definitions", widener.definitions()}});
}

}  // namespace descent
