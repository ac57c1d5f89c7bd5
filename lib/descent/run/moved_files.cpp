#include "descent/run/moved_files.hpp"

#include <filesystem>

#include "descent/config/difference.hpp"
#include "descent/settings/config.hpp"

namespace descent {
namespace {

/// A folder's old place and its new one.
struct Move {
  std::filesystem::path from;
  std::filesystem::path to;

  bool explains(const std::filesystem::path& before, const std::filesystem::path& now) const {
    return before.is_absolute() && now.is_absolute() &&
           before.lexically_relative(from) == now.lexically_relative(to);
  }
};

std::filesystem::path first_training_file(const Value& settings) {
  const Value* files = setting_in(settings, "data", "train");
  if (files == nullptr) {
    return {};
  }
  return (files->is_list() ? files->items().at(0) : *files).text();
}

}  // namespace

Value follow_moved_files(Value saved, const Value& now) {
  const Move move{.from = first_training_file(saved).parent_path(),
                  .to = first_training_file(now).parent_path()};
  for_twins(saved, now, [&move](Value& before, const Value& after) {
    if (move.explains(before.text(), after.text())) {
      before = after;
    }
  });
  return saved;
}

}  // namespace descent
