#include "descent/model/model_file.hpp"

#include <fmt/format.h>

#include <map>
#include <tuple>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/envelope.hpp"
#include "descent/formats/files.hpp"
#include "descent/formats/json.hpp"
#include "descent/model/format_1.hpp"
#include "descent/model/task_losses.hpp"
#include "descent/nn/network.hpp"

namespace descent {
namespace {

constexpr Envelope model_envelope{.format = model_format, .version = current_format};

constexpr const char* projections_name = "encoder.projections";

std::span<const float> floats_in(const TensorIndex& file, const std::string& name) {
  const Tensor* tensor = file.find(name);
  return tensor != nullptr ? tensor->values() : std::span<float>();
}

Variables stored_variables(const TensorIndex& file, const Network& network,
                           const std::string& prefix) {
  Variables variables;
  for (const nn::Weight& weight : network.weights()) {
    const Tensor* stored = file.find(prefix + weight.name);
    if (stored == nullptr || stored->shape() != weight.shape) {
      throw InputError(fmt::format("it lacks a tensor {} of the shape {}",
                                   quote(prefix + weight.name), format_shape(weight.shape)));
    }
    variables.push_back({weight.name, *stored});
  }
  return variables;
}

void check_fits_schema(const Encoder& encoder, const Schema& schema) {
  Value inputs = Value::map();
  for (const ColumnKind kind :
       {ColumnKind::numeric, ColumnKind::date, ColumnKind::categorical, ColumnKind::text}) {
    for (const Column& column : schema.columns) {
      if (column.is_input() && column.kind == kind) {
        inputs.entries().push_back({column.name, name_of(kind)});
      }
    }
  }
  const auto has_its_forms = [&](const FormEncoding& encoding) {
    const auto column = std::ranges::find(schema.columns, encoding.name, &Column::name);
    return column != schema.columns.end() && column->is_input() && !column->has_categories() &&
           std::ranges::all_of(encoding.forms, [&](const std::string& form) {
             return std::ranges::count(column->forms, form) > 0;
           });
  };
  if (!std::ranges::all_of(encoder.forms(), has_its_forms) ||
      to_json(inputs) != to_json(describe_inputs(encoder)) || encoder.task() != schema.task ||
      encoder.target_names() != schema.targets) {
    throw InputError("an encoder does not fit the schema");
  }
}

/// A number stands for the encoder of that earlier member.
Encoder stored_encoder(const Value& stored, const TensorIndex& file, const std::string& prefix,
                       const Model& so_far) {
  if (!stored.is_map()) {
    if (stored.integer() < 0 || stored.integer() >= std::ssize(so_far.networks)) {
      throw InputError("an encoder refers to no earlier member");
    }
    return so_far.networks[stored.integer()].encoder;
  }
  Encoder encoder =
      Encoder::from_value(stored, floats_in(file, prefix + std::string(quantiles_name)),
                          floats_in(file, prefix + projections_name));
  check_fits_schema(encoder, *so_far.schema);
  return encoder;
}

void check_outputs_agree(const Model& model) {
  const OutputEncoding& first = model.encoder().output();
  for (const Model::Network& member : model.networks) {
    if (member.encoder.classes() != first.classes ||
        member.encoder.output().form != output_form_of(model.loss)) {
      throw InputError("its members and its loss do not agree on the outputs");
    }
  }
  const Table inputs(*model.schema);
  model.output_head().check_fits(inputs);
  for (const Histogram& histogram : model.histograms) {
    histogram.check_fits(inputs);
  }
}

template <class Kind>
void require_type(const Value& stored, std::string_view kind) {
  const Value* type = stored.find("type");
  if (type != nullptr && std::ranges::count(Kind::registry().names(), type->text()) == 0) {
    throw InputError(
        fmt::format("it needs the {} {}, which this program lacks; use the program that trained "
                    "it, or register that type in this one",
                    kind, quote(type->text())));
  }
}

Architecture stored_architecture(const Value& stored) {
  const Value* hidden = stored.find("hidden");
  for (const Value& layer : hidden != nullptr ? hidden->items() : std::vector<Value>()) {
    require_type<LayerType>(layer, "layer");
  }
  return from_value<Architecture>(stored);
}

Model unpack_model(const Value& content, const TensorIndex& file) {
  require_type<Loss>(content.at("loss"), "loss");
  Model model{.loss = from_value<Loss>(content.at("loss")),
              .networks = {},
              .schema = std::make_shared<const Schema>(Schema::from_value(content.at("schema"))),
              .head = from_value<HeadParameters>(content.at("head")),
              .histograms = from_value<std::vector<Histogram>>(content.at("histograms"))};
  const std::vector<Value>& members = content.at("members").items();
  const std::vector<Value>& encoders = content.at("encoders").items();
  if (members.size() != encoders.size()) {
    throw InputError("each member needs one encoder");
  }
  for (const Value& stored : members) {
    const std::string prefix = network_prefix(model.networks.size(), members.size());
    const Value* own = stored.find("architecture");
    Model::Network member{stored_architecture(own != nullptr ? *own : content.at("architecture")),
                          stored_encoder(encoders[model.networks.size()], file, prefix, model),
                          {},
                          stored.at("weight").number()};
    if (member.weight <= 0 || member.weight > 1) {
      throw InputError("a member's weight is no share");
    }
    member.variables =
        stored_variables(file, Network(member.architecture, member.encoder.shape()), prefix);
    model.networks.push_back(std::move(member));
  }
  if (model.networks.empty()) {
    throw InputError("it holds no network");
  }
  if (const Value* sketch = content.find("sketch")) {
    model.sketch = RowSketch::from_value(*sketch);
    if (model.networks.size() % model.sketch->folds != 0) {
      throw InputError("its networks do not fit its folds");
    }
  }
  if (const Value* background = content.find("background")) {
    model.background = from_value<Background>(*background);
    if (const std::size_t means = model.background.mean.size();
        means > 0 && means != model.outputs()) {
      throw InputError("its background does not fit its outputs");
    }
  }
  check_outputs_agree(model);
  return model;
}

}  // namespace

std::string network_prefix(std::size_t member, std::size_t members) {
  return members == 1 ? std::string() : fmt::format("fold{}.", member + 1);
}

TensorFile model_to_file(const Model& model) {
  const Value architecture = to_value(model.networks.at(0).architecture);
  Value members = Value::list();
  Value encoders = Value::list();
  std::vector<NamedTensor> tensors;
  // The members of one fold mostly have the same encoder, which may be large.
  std::map<std::tuple<std::string, std::vector<float>, std::vector<float>>, std::size_t> owners;
  for (const Model::Network& member : model.networks) {
    const std::size_t index = members.items().size();
    const std::string prefix = network_prefix(index, model.networks.size());
    std::vector<float> quantiles;
    std::vector<float> projections;
    Value encoder = member.encoder.to_value(quantiles, projections);
    const std::size_t owner =
        owners.try_emplace({to_json(encoder), quantiles, projections}, index).first->second;
    encoders.push_back(owner == index ? std::move(encoder) : Value(owner));
    members.push_back(Value::map({{"weight", member.weight}}));
    if (Value own = to_value(member.architecture); own != architecture) {
      members.items().back().set("architecture", std::move(own));
    }
    for (const Variable& variable : member.variables) {
      tensors.push_back({prefix + variable.name, variable.value});
    }
    const auto add = [&](std::string_view name, const std::vector<float>& floats) {
      if (!floats.empty() && owner == index) {
        tensors.push_back({prefix + std::string(name), Tensor::of({floats.size()}, floats)});
      }
    };
    add(quantiles_name, quantiles);
    add(projections_name, projections);
  }
  Value content = Value::map({{"architecture", architecture}, {"loss", to_value(model.loss)}});
  content.set("schema", model.schema->to_value());
  content.set("head", to_value(model.head));
  content.set("histograms", to_value(model.histograms));
  if (model.sketch) {
    content.set("sketch", model.sketch->to_value());
  }
  content.set("background", to_value(model.background));
  content.set("encoders", std::move(encoders));
  content.set("members", std::move(members));
  return model_envelope.seal(content, std::move(tensors));
}

void save_model(const std::filesystem::path& path, const Model& model, Sync sync) {
  save_safetensors(path, model_to_file(model), sync);
}

std::filesystem::path model_path(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(path, ignored)) {
    return path;
  }
  if (!exists(path / model_file_name, ignored) && exists(path / "sweep.yaml", ignored) &&
      exists(path / "summary.json", ignored)) {
    const Value summary = parse_json(read_file(path / "summary.json"));
    if (const Value& best = summary.at("best"); summary.at("status") == "completed") {
      return path / best.at("folder").text() / model_file_name;
    }
  }
  return path / model_file_name;
}

TensorFile load_model_file(const std::filesystem::path& path) {
  const std::filesystem::path file = model_path(path);
  if (file != path && !std::filesystem::exists(file)) {
    throw InputError(fmt::format(
        "{}: this folder holds no {}; name a model file or the folder of a finished run or sweep",
        path.string(), model_file_name));
  }
  return load_safetensors(file);
}

Model load_model(const std::filesystem::path& path) {
  return model_from(load_model_file(path), model_path(path).string());
}

Model model_from(const TensorFile& file, const std::string& name) {
  Value content = model_envelope.open(file, name);
  try {
    std::vector<NamedTensor> tensors = file.tensors;
    if (version_of(file) == 1) {
      content = migrate_model_of_format_1(std::move(content), tensors);
    }
    return unpack_model(content, TensorIndex(tensors));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: not a usable model: {}", name, error.what()));
  }
}

}  // namespace descent
