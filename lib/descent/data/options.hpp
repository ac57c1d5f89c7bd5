#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "descent/core/options.hpp"
#include "descent/data/files/read_options.hpp"

namespace descent {

enum class Task : std::uint8_t { automatic, classification, regression, multilabel };
std::vector<std::string> choice_names(Task);

enum class Normalize : std::uint8_t { standard, none };
std::vector<std::string> choice_names(Normalize);

/// Rows that are kept from training: a share of the training files' rows, or files of their own.
struct Holdout {
  double fraction = 0;
  std::vector<std::filesystem::path> files = {};

  bool empty() const { return fraction == 0 && files.empty(); }
};

template <>
struct Codec<Holdout> {
  static void read(const Value& value, Holdout& target, const Place& place);
  static Value write(const Holdout& source);
  static Value schema(const Holdout& fallback);
};

/// The `data` section of a config.
struct DataOptions {
  std::vector<std::filesystem::path> train;
  Holdout validation{.fraction = 0.2};
  Holdout test;
  std::int64_t split_seed = 0;
  std::vector<std::string> target;
  Task task = Task::automatic;
  std::vector<std::string> ignore;
  std::vector<std::string> categorical;
  std::vector<std::string> missing;
  Normalize normalize = Normalize::standard;
  ReadOptions read;

  void declare(Options& options);
};

}  // namespace descent
