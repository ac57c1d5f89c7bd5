#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "descent/core/options.hpp"

namespace descent {

enum class FileKind : std::uint8_t { automatic, csv, libsvm, npy, idx };
std::vector<std::string> choice_names(FileKind);

enum class TextEncoding : std::uint8_t { automatic, utf8, utf16le, utf16be, windows1252 };
std::vector<std::string> choice_names(TextEncoding);

/// An option that is guessed unless it is given. A config spells that `auto`.
template <class T>
struct Guessed {
  std::optional<T> given;
};

template <class T>
struct Codec<Guessed<T>> {
  static void read(const Value& value, Guessed<T>& target, const Place& place) {
    target.given.reset();
    if (!is_word(value, "auto")) {
      Codec<T>::read(value, target.given.emplace(), place);
    }
  }
  static Value write(const Guessed<T>& source) {
    return source.given ? Codec<T>::write(*source.given) : Value("auto");
  }
  static Value schema(const Guessed<T>&) {
    return any_of({Codec<T>::schema(T{}), Value::map({{"const", "auto"}})});
  }
};

/// The keys that override what is guessed about a file.
struct ReadOptions {
  FileKind format = FileKind::automatic;
  /// `auto`, `tab`, `whitespace` or one character.
  std::string separator = "auto";
  Guessed<bool> header = {};
  Guessed<std::int64_t> skip_rows = {};
  TextEncoding encoding = TextEncoding::automatic;
  /// The highest feature index of a LIBSVM file.
  Guessed<std::int64_t> features = {};

  /// No key sets this: a smoke run reads only the beginning of each file.
  std::size_t most_rows = SIZE_MAX;

  void declare(Options& options);
  /// A space stands for runs of spaces and tabs.
  std::optional<char> given_separator() const;
};

}  // namespace descent
