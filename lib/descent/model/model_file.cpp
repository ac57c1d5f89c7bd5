#include "descent/model/model_file.hpp"

#include <fmt/format.h>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/envelope.hpp"
#include "descent/formats/json.hpp"
#include "descent/model/format_1.hpp"
#include "descent/nn/network.hpp"

namespace descent {
namespace {

constexpr Envelope model_envelope{.format = model_format, .version = 2};

Variables stored_variables(const TensorFile& file, const Network& network,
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
  for (const ColumnKind kind : {ColumnKind::numeric, ColumnKind::date, ColumnKind::categorical}) {
    for (const Column& column : schema.columns) {
      if (column.is_input() && column.kind == kind) {
        inputs.entries().push_back({column.name, name_of(kind)});
      }
    }
  }
  if (to_json(inputs) != to_json(describe_inputs(encoder)) || encoder.task() != schema.task ||
      encoder.target_names() != schema.targets) {
    throw InputError("an encoder does not fit the schema");
  }
}

Model unpack_model(const Value& content, const TensorFile& file) {
  Model model{.architecture = from_value<Architecture>(content.at("architecture")),
              .loss = from_value<Loss>(content.at("loss")),
              .members = {},
              .schema = std::make_shared<const Schema>(Schema::from_value(content.at("schema")))};
  const std::vector<Value>& encoders = content.at("encoders").items();
  for (const Value& stored : encoders) {
    const std::string prefix = member_prefix(model.members.size(), encoders.size());
    Encoder encoder = Encoder::from_value(stored);
    check_fits_schema(encoder, *model.schema);
    const Network network(model.architecture, encoder.shape());
    model.members.push_back({std::move(encoder), stored_variables(file, network, prefix)});
  }
  if (model.members.empty()) {
    throw InputError("it holds no network");
  }
  return model;
}

}  // namespace

std::string member_prefix(std::size_t member, std::size_t members) {
  return members == 1 ? std::string() : fmt::format("fold{}.", member + 1);
}

void save_model(const std::filesystem::path& path, const Model& model, Sync sync) {
  Value encoders = Value::list();
  std::vector<NamedTensor> tensors;
  for (std::size_t i = 0; i < model.members.size(); ++i) {
    encoders.push_back(model.members[i].encoder.to_value());
    for (const Variable& variable : model.members[i].variables) {
      tensors.push_back({member_prefix(i, model.members.size()) + variable.name, variable.value});
    }
  }
  const Value content = Value::map({{"architecture", to_value(model.architecture)},
                                    {"loss", to_value(model.loss)},
                                    {"schema", model.schema->to_value()},
                                    {"encoders", encoders}});
  save_safetensors(path, model_envelope.seal(content, std::move(tensors)), sync);
}

std::filesystem::path model_path(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored) ? path / model_file_name : path;
}

TensorFile load_model_file(const std::filesystem::path& path) {
  const std::filesystem::path file = model_path(path);
  if (file != path && !std::filesystem::exists(file)) {
    throw InputError(fmt::format(
        "{}: this folder holds no {}; name a model file or the folder of a finished run",
        path.string(), model_file_name));
  }
  return load_safetensors(file);
}

Model load_model(const std::filesystem::path& path) {
  return model_from(load_model_file(path), model_path(path).string());
}

Model model_from(const TensorFile& file, const std::string& name) {
  const Value content = model_envelope.open(file, name);
  try {
    return unpack_model(version_of(file) == 1 ? migrate_model_of_format_1(content) : content, file);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: not a usable model: {}", name, error.what()));
  }
}

}  // namespace descent
