#include "descent/settings/sweep_options.hpp"

#include <algorithm>

namespace descent {
namespace {

using ParameterKind = SweepParameter::Kind;

/// In the order of SweepParameter::Kind, after `choices`.
const std::vector<std::string> range_names{"uniform", "log_uniform", "integer", "log_integer"};

void read_range(const Value::Entry& range, SweepParameter& parameter, const Place& place) {
  const auto index = read_choice(Value(range.key).from(range.value.origin()), range_names, place);
  if (!index) {
    return;
  }
  parameter.kind = static_cast<ParameterKind>(*index + 1);
  std::vector<double> ends;
  Codec<std::vector<double>>::read(range.value, ends, place / range.key);
  if (ends.size() != 2 || ends[0] >= ends[1]) {
    place.report(range.value, "a range is [low, high], with low below high");
  } else if (parameter.is_logarithmic() && ends[0] <= 0) {
    place.report(range.value, "a logarithmic range must lie above 0");
  } else if (parameter.is_whole()) {
    std::vector<std::int64_t> whole_ends;
    Codec<std::vector<std::int64_t>>::read(range.value, whole_ends, place / range.key);
    parameter.values = Value::list_of(whole_ends).items();
  } else {
    parameter.values = Value::list_of(ends).items();
  }
  for (Value& end : parameter.values) {
    end.from(range.value.origin());
  }
}

bool names_range(const Value::Entry& entry) {
  return std::ranges::count(range_names, entry.key) > 0;
}

/// `path` leads from the choice to `part`.
void read_inner_ranges(const Value& part, const std::string& path,
                       std::vector<SweepParameter>& ranges, const Place& place) {
  const std::string prefix = path.empty() ? "" : path + '.';
  if (part.is_map() && part.entries().size() == 1 && names_range(part.entries().front())) {
    read_range(part.entries().front(),
               ranges.emplace_back(SweepParameter{.key = path, .values = {}}), place);
  } else if (part.is_map()) {
    for (const auto& [name, child] : part.entries()) {
      // A dotted key is no key of a section, and is reported as such.
      if (name.find('.') == std::string::npos) {
        read_inner_ranges(child, prefix + name, ranges, place / name);
      }
    }
  } else if (part.is_list()) {
    for (std::size_t i = 0; i < part.items().size(); ++i) {
      read_inner_ranges(part.items()[i], prefix + std::to_string(i), ranges,
                        place / std::to_string(i));
    }
  }
}

/// `--set` makes nested maps of a dotted key, so those count as dotted keys too.
void read_parameters(const Value& map, const std::string& prefix, SweepParameters& target,
                     const Place& place) {
  for (const auto& [name, value] : map.entries()) {
    SweepParameter parameter{.key = prefix + name, .values = {}};
    const Place here = place / parameter.key;
    std::erase_if(target.list,
                  [&](const SweepParameter& earlier) { return earlier.key == parameter.key; });
    if (value.is_list() && !value.items().empty()) {
      parameter.values = value.items();
      for (const Value& choice : parameter.values) {
        const Place item = here / std::to_string(parameter.inner.size());
        read_inner_ranges(choice, "", parameter.inner.emplace_back(), item);
      }
    } else if (value.is_map() && std::ranges::none_of(value.entries(), names_range)) {
      read_parameters(value, parameter.key + '.', target, place);
    } else if (value.is_map() && value.entries().size() == 1) {
      read_range(value.entries().front(), parameter, here);
    } else if (!value.is_null()) {
      here.report(value,
                  "expected a list of choices, or one range such as {log_uniform: [1e-4, 1e-1]}");
    }
    if (!parameter.values.empty()) {
      target.list.push_back(std::move(parameter));
    }
  }
}

}  // namespace

std::vector<std::string> choice_names(SweepMethod) { return {"auto", "grid", "random", "tpe"}; }

std::vector<std::string> choice_names(Varied) { return {"seed", "split"}; }

void Codec<SweepParameters>::read(const Value& value, SweepParameters& target, const Place& place) {
  const std::size_t problems_before = place.problem_count();
  if (value.is_map()) {
    read_parameters(value, "", target, place);
  }
  if (target.list.empty() && place.problem_count() == problems_before) {
    place.report(value, "expected keys with their choices, as in {model.dropout: [0, 0.2]}");
  }
  std::vector<SweepParameter>& list = target.list;
  for (auto section = list.begin(); section != list.end(); ++section) {
    const auto lies_inside = [&](const SweepParameter& other) {
      return other.key.starts_with(section->key + '.');
    };
    std::rotate(std::find_if(list.begin(), section, lies_inside), section, section + 1);
  }
}

Value Codec<SweepParameters>::write(const SweepParameters& source) {
  Value map = Value::map();
  for (const auto& [key, kind, values, inner] : source.list) {
    const Value list = Value::list(values);
    map.set(key, kind == ParameterKind::choices
                     ? list
                     : Value::map({{range_names.at(static_cast<std::size_t>(kind) - 1), list}}));
  }
  return map;
}

Value Codec<SweepParameters>::schema(const SweepParameters&) {
  const Value ends = Value::map(
      {{"type", "array"}, {"items", Codec<double>::schema(0)}, {"minItems", 2}, {"maxItems", 2}});
  Value ranges = Value::map();
  for (const std::string& name : range_names) {
    ranges.set(name, any_of({ends, Value::map({{"type", "null"}})}));
  }
  // Any other key continues a dotted one.
  const Value parameter = any_of({Value::map({{"type", "array"}, {"minItems", 1}}),
                                  Value::map({{"type", "object"}, {"properties", ranges}})});
  return Value::map({{"type", "object"}, {"additionalProperties", parameter}});
}

void Halving::declare(Options& options) {
  options.add("min_epochs", min_epochs, "The epochs that every trial gets.")
      .at_least(1)
      .at_most(1e9);
  options
      .add("factor", factor,
           "In each round, one trial in this many goes on, and gets this many times the epochs.")
      .at_least(2)
      .at_most(1000);
}

void SweepOptions::declare(Options& options) {
  options.add("method", method, "`auto` is a grid if all parameters are choices, else random.");
  options
      .add("trials", trials,
           "The number of trials. By default it is the whole grid, or 32 for other methods.")
      .at_least(1)
      .at_most(1e6);
  options.add("metric", metric, "What trials are ranked by: a column of metrics.csv.");
  options
      .add("parameters", parameters,
           "Config keys, each with a list of choices or a range: uniform, log_uniform, integer or "
           "log_integer. A choice may hold ranges.")
      .required();
  options.add("repeats", repeats, "How often each trial is run. Trials are ranked by their mean.")
      .at_least(1)
      .at_most(1000);
  options.add("vary", vary, "What differs between the repeats.");
  options.check("vary", [this] { return !vary.empty(); }, "list `seed`, `split` or both");
  options.add("generation", generation, "How many trials TPE proposes at a time.")
      .at_least(1)
      .at_most(10000);
  options.add("halving", halving, "Stop weak trials early.");
  options.check(
      "halving",
      [this] {
        return !halving ||
               std::ranges::none_of(parameters.list, [](const SweepParameter& parameter) {
                 return parameter.key.starts_with("distill");
               });
      },
      "this ranks trials before their students are trained, so it cannot choose among settings of "
      "`distill`; remove it");
}

}  // namespace descent
