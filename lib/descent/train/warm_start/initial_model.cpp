#include "descent/train/warm_start/initial_model.hpp"

#include <fmt/format.h>

#include "descent/core/error.hpp"
#include "descent/formats/envelope.hpp"
#include "descent/model/model_file.hpp"

namespace descent {

InitialModel InitialModel::load(const Config& config) {
  InitialModel initial;
  if (!config.run.model.init_from) {
    return initial;
  }
  const std::filesystem::path path = config.initial_copy.value_or(*config.run.model.init_from);
  Problems problems;
  initial.try_to_use(config.start, problems, [&](Problems&) {
    initial.file = std::make_shared<const TensorFile>(load_model_file(path));
    if (format_of(*initial.file) == model_format && initial.file->checksummed) {
      initial.model =
          std::make_shared<const Model>(model_from(*initial.file, model_path(path).string()));
    }
  });
  return initial;
}

void InitialModel::try_to_use(Start start, Problems& problems,
                              const std::function<void(Problems&)>& use) {
  if (start == Start::fresh) {
    use(problems);
    return;
  }
  try {
    Problems own;
    use(own);
    own.throw_if_any();
  } catch (const InputError& error) {
    fault = error.what();
  }
}

std::size_t InitialModel::network_for(const RunConfig& config) const {
  const std::int64_t number = config.model.init_member.value_or(config.train.fold.value_or(1));
  return std::min<std::size_t>(number, networks()) - 1;
}

const Model* InitialModel::kept_by(const ModelOptions& options) const {
  // Without the first layer, nothing depends on how the inputs were encoded.
  const bool is_linear = model && model->networks.front().architecture.hidden.empty();
  return options.fresh_encoders || options.skips(is_linear ? "output.weight" : "dense1.weight")
             ? nullptr
             : model.get();
}

Architecture InitialModel::architecture_for(const RunConfig& config) const {
  if (networks() == 1) {
    return config.model.architecture;
  }
  const Value first = to_value(model->networks.front().architecture);
  const Value own = to_value(model->networks[network_for(config)].architecture);
  Value wanted = to_value(config.model.architecture);
  for (auto& [key, value] : wanted.entries()) {
    value = value == first.at(key) ? own.at(key) : value;
  }
  return from_value<Architecture>(wanted);
}

std::size_t InitialModel::folds() const {
  return model && model->sketch && model->sketch->folds > 1 ? model->sketch->folds : networks();
}

std::vector<Part> InitialModel::unseen_folds(const RunConfig& config) const {
  std::vector<Part> unseen(config.train.folds.value_or(1), training_part);
  for (std::size_t split = 0;
       (config.train.folds || config.model.init_member) && split < unseen.size(); ++split) {
    const std::size_t folds = model->sketch->folds;
    // The config of one fold names that fold's network, and the other folds' lie beside it.
    const std::size_t distance = config.train.fold && config.model.init_member
                                     ? split + folds * unseen.size() + 1 - *config.train.fold
                                     : 0;
    const std::size_t network =
        std::min<std::size_t>(config.model.init_member.value_or(split + 1), networks()) - 1;
    unseen[split] = static_cast<Part>((network + distance) % folds);
  }
  return unseen;
}

InitialShape InitialModel::shape_for(const ModelOptions& options) const {
  const Model* kept = kept_by(options);
  return {kept != nullptr ? std::optional(kept->networks.front().architecture) : std::nullopt,
          networks() > 1 && !options.init_member ? folds() : 0};
}

void check_initial_networks(const Config& config, const InitialModel& initial, Problems& problems) {
  const auto members = static_cast<std::int64_t>(initial.networks());
  const std::optional<std::int64_t> chosen = config.run.model.init_member;
  const std::int64_t folds = config.run.train.folds.value_or(members);
  if (initial.file && chosen > members) {
    config.report(problems, "model.init_member",
                  fmt::format("the model of init_from has only {} of them", members));
  }
  if (!chosen && members > 1 && config.run.ensemble) {
    config.report(problems, "ensemble",
                  "model.init_from is an ensemble itself, whose networks go on as they are; remove "
                  "this, or start all members from one of them with model.init_member: 1");
  }
  if (!chosen && members > 1 && folds != members && std::cmp_not_equal(folds, initial.folds())) {
    config.report(
        problems, "train.folds",
        fmt::format("each fold goes on from one of the {0} folds of model.init_from; set "
                    "train.folds: {0}, or start all from one network with model.init_member: 1",
                    initial.folds()));
  }
}

}  // namespace descent
