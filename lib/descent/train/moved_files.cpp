#include "descent/train/moved_files.hpp"

#include <filesystem>

#include "descent/train/config.hpp"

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

void follow(const Move& move, Value& saved, const Value& now) {
  if (saved.is_text() && now.is_text() && move.explains(saved.text(), now.text())) {
    saved = now;
  } else if (saved.is_list() && now.is_list() && saved.items().size() == now.items().size()) {
    for (std::size_t i = 0; i < now.items().size(); ++i) {
      follow(move, saved.items()[i], now.items()[i]);
    }
  } else if (saved.is_map()) {
    for (Value::Entry& entry : saved.entries()) {
      if (const Value* twin = now.find(entry.key)) {
        follow(move, entry.value, *twin);
      }
    }
  }
}

}  // namespace

Value follow_moved_files(Value saved, const Value& now) {
  const Move move{.from = first_training_file(saved).parent_path(),
                  .to = first_training_file(now).parent_path()};
  follow(move, saved, now);
  return saved;
}

}  // namespace descent
