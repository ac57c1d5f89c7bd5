#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace descent {

/// A file or a command-line argument that values were read from.
struct Source {
  std::string name;
  /// What relative paths in this source are relative to; empty for the working folder.
  std::string folder;
};

/// Where a value was written. Values made by code have no source.
struct Origin {
  std::shared_ptr<const Source> source;
  /// The line number, from 1. It is 0 if the source has no meaningful lines. For an entry of a map,
  /// it is the line of the key.
  int line = 0;

  /// "run.yaml:12", or empty.
  std::string describe() const;
};

/// The tree that YAML and JSON are read into and written from. Maps keep their order.
/// An accessor of the wrong kind throws InputError, so a damaged file cannot crash its reader.
class Value {
 public:
  enum class Kind : std::uint8_t { null, boolean, integer, real, text, list, map };
  struct Entry;

  Value();
  Value(bool boolean);
  Value(std::int64_t integer);
  Value(double real);
  Value(std::string text);
  Value(const char* text);
  template <std::integral Integer>
  Value(Integer integer) : Value(static_cast<std::int64_t>(integer)) {}

  Value(const Value&);
  Value(Value&&) noexcept;
  Value& operator=(const Value&);
  Value& operator=(Value&&) noexcept;
  ~Value();

  static Value list();
  static Value list(std::vector<Value> items);
  static Value map();
  static Value map(std::initializer_list<Entry> entries);

  template <class Range>
  static Value list_of(const Range& range) {
    Value items = list();
    for (const auto& item : range) {
      items.push_back(item);
    }
    return items;
  }

  Kind kind() const { return kind_; }
  bool is_null() const { return kind_ == Kind::null; }
  bool is_number() const { return kind_ == Kind::integer || kind_ == Kind::real; }
  bool is_text() const { return kind_ == Kind::text; }
  bool is_list() const { return kind_ == Kind::list; }
  bool is_map() const { return kind_ == Kind::map; }
  bool is_scalar() const { return !is_null() && !is_list() && !is_map(); }

  bool boolean() const;
  std::int64_t integer() const;
  /// An integer or a real.
  double number() const;
  /// Returns any scalar as it was spelt, so that a column named `010` stays distinct from `10`.
  const std::string& text() const;
  Value& spelt(std::string spelling);

  const std::vector<Value>& items() const;
  std::vector<Value>& items();
  void push_back(Value item);

  const std::vector<Entry>& entries() const;
  std::vector<Entry>& entries();
  /// Null if this is no map or lacks the key.
  const Value* find(std::string_view key) const;
  Value* find(std::string_view key);
  const Value& at(std::string_view key) const;
  /// Replaces the key's value in place, or appends it.
  Value& set(std::string_view key, Value value);
  void erase(std::string_view key);

  const Origin& origin() const { return origin_; }
  Value& from(Origin origin);

  /// For a message: "the text 'abc'", "a list".
  std::string describe() const;

  /// Compares the content only. Origins, spellings and the order of keys are ignored, and 1 equals
  /// 1.0.
  bool operator==(const Value& other) const;

 private:
  void expect(bool holds, std::string_view expected) const;

  Kind kind_ = Kind::null;
  std::int64_t integer_ = 0;
  double real_ = 0;
  std::string text_;
  std::vector<Value> items_;
  std::vector<Entry> entries_;
  Origin origin_;
};

struct Value::Entry {
  std::string key;
  Value value;
};

}  // namespace descent
