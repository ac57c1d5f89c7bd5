#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "descent/core/problems.hpp"
#include "descent/core/value.hpp"

namespace descent {

/// How an option of type T is read, written and described. A specialization has
///
///     static void read(const Value& value, T& target, const Place& place);
///     static Value write(const T& source);
///     static Value schema(const T& fallback);  // JSON Schema
///
/// `read` reports problems to `place` instead of throwing. It is never called with a null value.
template <class T>
struct Codec;

/// The types whose codecs are compiled into the library.
template <class T>
struct ScalarCodec {
  static void read(const Value& value, T& target, const Place& place);
  static Value write(const T& source);
  static Value schema(const T& fallback);
};

template <>
struct Codec<bool> : ScalarCodec<bool> {};
template <>
struct Codec<std::int64_t> : ScalarCodec<std::int64_t> {};
template <>
struct Codec<double> : ScalarCodec<double> {};
template <>
struct Codec<std::string> : ScalarCodec<std::string> {};
/// A relative path is resolved against the config file that contains it. Once read, it is absolute.
template <>
struct Codec<std::filesystem::path> : ScalarCodec<std::filesystem::path> {};

/// A map with arbitrary keys. The struct that declares the option must check them.
template <>
struct Codec<Value> {
  static void read(const Value& value, Value& target, const Place&) { target = value; }
  static Value write(const Value& source) { return source; }
  static Value schema(const Value&) { return Value::map({{"type", "object"}}); }
};

/// Whether the value is the word, in any letter case.
bool is_word(const Value& value, std::string_view word);

/// The position of the value among `names`, in any letter case.
std::optional<std::size_t> read_choice(const Value& value, const std::vector<std::string>& names,
                                       const Place& place);

/// JSON Schema's `anyOf`.
Value any_of(std::vector<Value> schemas);

/// An enum can be an option if its namespace has a function `choice_names(Enum)` that lists its
/// names in order.
template <class Enum>
  requires std::is_enum_v<Enum>
std::string name_of(Enum choice) {
  return choice_names(choice).at(static_cast<std::size_t>(choice));
}

template <class Enum>
  requires std::is_enum_v<Enum>
struct Codec<Enum> {
  static void read(const Value& value, Enum& target, const Place& place) {
    if (const auto index = read_choice(value, choice_names(target), place)) {
      target = static_cast<Enum>(*index);
    }
  }
  static Value write(Enum source) { return name_of(source); }
  static Value schema(Enum fallback) {
    return Value::map({{"enum", Value::list_of(choice_names(fallback))}});
  }
};

/// A list. A lone item stands for a list of one.
template <class T>
struct Codec<std::vector<T>> {
  static void read(const Value& value, std::vector<T>& target, const Place& place) {
    target.clear();
    if (!value.is_list()) {
      Codec<T>::read(value, target.emplace_back(), place);
      return;
    }
    for (const Value& item : value.items()) {
      const Place item_place = place / std::to_string(target.size());
      target.emplace_back();
      if (item.is_null()) {
        item_place.report(item, "this item is empty; fill it in, quote it or remove it");
      } else {
        Codec<T>::read(item, target.back(), item_place);
      }
    }
  }
  static Value write(const std::vector<T>& source) {
    Value items = Value::list();
    for (const T& item : source) {
      items.push_back(Codec<T>::write(item));
    }
    return items;
  }
  static Value schema(const std::vector<T>&) {
    const Value item = Codec<T>::schema(T{});
    return any_of({Value::map({{"type", "array"}, {"items", item}}), item});
  }
};

/// A map whose keys the user chooses.
template <class T>
struct Codec<std::map<std::string, T>> {
  using Map = std::map<std::string, T>;

  static void read(const Value& value, Map& target, const Place& place) {
    if (!value.is_map()) {
      place.report(value, "expected a map such as {name: value}, got " + value.describe());
      return;
    }
    for (const auto& [key, item] : value.entries()) {
      if (!item.is_null()) {
        Codec<T>::read(item, target[key], place / key);
      }
    }
  }
  static Value write(const Map& source) {
    Value entries = Value::map();
    for (const auto& [key, item] : source) {
      entries.set(key, Codec<T>::write(item));
    }
    return entries;
  }
  static Value schema(const Map&) {
    return Value::map({{"type", "object"}, {"additionalProperties", Codec<T>::schema(T{})}});
  }
};

/// Whether `none` is an ordinary value of T. If so, it cannot also mean "not set".
template <class T>
inline constexpr bool has_own_none = std::is_same_v<T, std::string> || std::is_enum_v<T>;
template <class T>
inline constexpr bool has_own_none<std::vector<T>> = has_own_none<T>;

/// An option that may be unset. `none` unsets it.
template <class T>
struct Codec<std::optional<T>> {
  static void read(const Value& value, std::optional<T>& target, const Place& place) {
    if (!has_own_none<T> && is_word(value, "none")) {
      target.reset();
    } else {
      Codec<T>::read(value, target ? *target : target.emplace(), place);
    }
  }
  static Value write(const std::optional<T>& source) {
    return source ? Codec<T>::write(*source) : Value();
  }
  static Value schema(const std::optional<T>& fallback) {
    const Value set = Codec<T>::schema(fallback.value_or(T{}));
    return has_own_none<T> ? set : any_of({set, Value::map({{"const", "none"}})});
  }
};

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

}  // namespace descent
