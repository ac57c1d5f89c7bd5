#pragma once

#include <string>
#include <string_view>

#include "descent/core/error.hpp"
#include "descent/core/problems.hpp"

namespace descent {

/// A setting that does not fit the table, found by code that does not know where it was written.
class SettingError : public InputError {
 public:
  SettingError(std::string_view key, const std::string& fault)
      : InputError(std::string(key) + ": " + fault), key_size_(key.size()) {}

  /// The same error with the file and line that wrote the setting in `config`.
  InputError located_in(const Value& config) const {
    const std::string origin = origin_of(config, {what(), key_size_}).describe();
    return InputError{origin.empty() ? what() : origin + ": " + what()};
  }

 private:
  std::size_t key_size_;
};

}  // namespace descent
