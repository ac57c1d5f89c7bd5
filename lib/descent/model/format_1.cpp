#include "descent/model/format_1.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/features/output_encoding.hpp"
#include "descent/model/model_file.hpp"
#include "descent/table/schema.hpp"

namespace descent {
namespace {

using Texts = std::vector<std::string>;

/// Version 1 had no schema, but each encoder had a `reading`, and told the rest in passing.
Schema schema_of_reading(const Value& reading) {
  Schema schema{.columns = {},
                .rules = InferenceRules::basic,
                .missing = from_value<Texts>(reading.at("missing")),
                .rename = from_value<Renames>(reading.at("rename")),
                .decimal = from_value<Decimal>(reading.at("decimal")),
                .layout = {from_value<Texts>(reading.at("names")),
                           reading.at("has_header").boolean(), reading.at("separator").text()}};
  // Such a separator cannot have been guessed.
  if (schema.layout.separator.find_first_not_of(",;\t| ") == 0) {
    schema.layout.given.separator = schema.layout.separator;
  }
  const auto orders = from_value<DateOrders>(reading.at("date_order"));
  for (const std::string& name : schema.layout.names) {
    schema.columns.push_back({.name = name, .kind = ColumnKind::ignored});
    if (const auto order = orders.columns.find(name); order != orders.columns.end()) {
      schema.columns.back().date.order = order->second;
    }
  }
  return schema;
}

void add_columns(const Value& encoder, Schema& schema) {
  std::map<std::string, Column*> columns;
  for (Column& column : schema.columns) {
    columns[column.name] = &column;
  }
  const auto use = [&](const std::string& name, ColumnKind kind, Role role) -> Column& {
    if (!columns.contains(name)) {
      throw InputError("its training file had no column " + quote(name));
    }
    columns[name]->kind = kind;
    columns[name]->role = role;
    return *columns[name];
  };
  for (const Value& number : encoder.at("numbers").items()) {
    use(number.at("name").text(), ColumnKind::numeric, Role::input).offset =
        number.at("offset").number();
  }
  for (const Value& date : encoder.at("dates").items()) {
    use(date.at("name").text(), ColumnKind::date, Role::input).date.has_time =
        date.at("has_time").boolean();
  }
  for (const Value& category : encoder.at("categories").items()) {
    Texts& known = use(category.at("name").text(), ColumnKind::categorical, Role::input).categories;
    std::set<std::string> all(known.begin(), known.end());
    for (const char* key : {"categories", "pooled"}) {
      std::ranges::copy(from_value<Texts>(category.at(key)), std::inserter(all, all.end()));
    }
    known.assign(all.begin(), all.end());
  }
  const auto classes = from_value<Texts>(encoder.at("classes"));
  schema.task = from_value<Task>(encoder.at("task"));
  schema.targets.clear();
  for (const Value& target : encoder.at("targets").items()) {
    Column& column =
        use(schema.targets.emplace_back(target.at("name").text()),
            classes.empty() ? ColumnKind::numeric : ColumnKind::categorical, Role::target);
    column.offset = target.at("offset").number();
    column.categories = classes;
  }
  if (const std::string& weight = encoder.at("weights").at("column").text(); !weight.empty()) {
    use(weight, ColumnKind::numeric, Role::weight);
  }
}

void add_output_keys(Value& encoder) {
  encoder.set("positive", affirmative_class(from_value<Texts>(encoder.at("classes"))).value_or(1));
  encoder.set("transform", "none");
  encoder.set("has_log_link", false);
  encoder.set("quantiles", Value::list());
  encoder.set("has_floor",
              Value::list(std::vector<Value>(encoder.at("targets").items().size(), false)));
}

/// Version 1 listed them in JSON.
Tensor take_quantiles(Value& encoder) {
  std::vector<float> quantiles;
  for (const char* key : {"numbers", "targets"}) {
    for (Value& number : encoder.find(key)->items()) {
      for (const char* list : {"knots", "scores"}) {
        for (const Value& item : number.at(list).items()) {
          quantiles.push_back(static_cast<float>(item.number()));
        }
      }
      number.set("knots", number.at("knots").items().size());
    }
  }
  return Tensor::of({quantiles.size()}, quantiles);
}

}  // namespace

Value migrate_model_of_format_1(Value content, std::vector<NamedTensor>& tensors) {
  if (content.at("encoders").items().empty()) {
    throw InputError("it holds no network");
  }
  Schema schema = schema_of_reading(content.at("encoders").items().front().at("reading"));
  Value members = Value::list();
  const std::size_t count = content.at("encoders").items().size();
  for (Value& encoder : content.find("encoders")->items()) {
    add_columns(encoder, schema);
    encoder.set("texts", Value::list());
    add_output_keys(encoder);
    encoder.find("weights")->set("in_metrics", true);
    for (Value& category : encoder.find("categories")->items()) {
      category.set("has_pool", !category.at("pooled").items().empty());
    }
    tensors.push_back({network_prefix(members.items().size(), count) + std::string(quantiles_name),
                       take_quantiles(encoder)});
    members.push_back(Value::map({{"weight", 1 / static_cast<double>(count)}}));
  }
  content.set("head", Value::map());
  content.set("histograms", Value::list());
  content.set("members", std::move(members));
  content.set("schema", schema.to_value());
  return content;
}

}  // namespace descent
