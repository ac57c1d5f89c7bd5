#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "descent/core/codec.hpp"

namespace descent {

/// One declared option, bound to the member that holds it. The bounds apply to every number in it.
class Option {
 public:
  Option(std::string_view key, std::string_view help);
  virtual ~Option();

  Option& at_least(double bound);
  Option& above(double bound);
  Option& at_most(double bound);
  Option& below(double bound);
  Option& required();
  /// When the option is written out, a list of one item is written as just that item.
  Option& usually_one();
  /// When the options are written out, this one is omitted if it is unset or an empty map.
  Option& sparse();

 private:
  friend class Options;

  struct Bound {
    double value = 0;
    bool inclusive = true;
  };

  virtual void read_member(const Value& value, const Place& place) = 0;
  virtual Value write_member() const = 0;
  virtual Value member_schema() const = 0;

  void read(const Value& value, const Place& place);
  Value write() const;
  Value schema() const;
  void check_bounds(const Value& value, const Place& place) const;

  std::string key_;
  std::string help_;
  std::optional<Bound> low_;
  std::optional<Bound> high_;
  bool required_ = false;
  bool usually_one_ = false;
  bool sparse_ = false;
};

/// The options of one struct. The struct lists them once, in a member function
///
///     void declare(Options& options) {
///       options.add("momentum", momentum, "Share of the velocity that is kept.").at_least(0);
///     }
///
/// and reading, checking, writing and the schema all follow. A member's initial value is its
/// default.
class Options {
 public:
  Options();
  ~Options();

  template <class T>
  Option& add(std::string_view key, T& member, std::string_view help) {
    return adopt(std::make_unique<Member<T>>(key, member, help));
  }

  /// Adds a condition that involves several options. It is tested after they have been read, and a
  /// failure is reported at `key`.
  void check(std::string_view key, std::function<bool()> holds, std::string_view message);

  /// Reads the options from a map. `owner` names the section's type in the message about an unknown
  /// key.
  void read(const Value& map, const Place& place, std::string_view owner = {});
  Value write() const;
  Value schema() const;
  std::vector<std::string> keys() const;

  /// Returns the members of type T with their keys, including those inside an optional or a list.
  template <class T>
  std::vector<std::pair<std::string, T*>> members() const {
    std::vector<std::pair<std::string, T*>> found;
    for (const std::unique_ptr<Option>& option : options_) {
      if (T* one = member_of<T>(*option)) {
        found.emplace_back(option->key_, one);
      } else if (auto* maybe = member_of<std::optional<T>>(*option); maybe && *maybe) {
        found.emplace_back(option->key_, &**maybe);
      } else if (auto* list = member_of<std::vector<T>>(*option)) {
        for (std::size_t i = 0; i < list->size(); ++i) {
          found.emplace_back(option->key_ + '.' + std::to_string(i), &(*list)[i]);
        }
      }
    }
    return found;
  }

 private:
  template <class T>
  class Member final : public Option {
   public:
    Member(std::string_view key, T& member, std::string_view help)
        : Option(key, help), member_(&member) {}

    T* address() const { return member_; }

   private:
    void read_member(const Value& value, const Place& place) override {
      Codec<T>::read(value, *member_, place);
    }
    Value write_member() const override { return Codec<T>::write(*member_); }
    Value member_schema() const override { return Codec<T>::schema(*member_); }

    T* member_;
  };

  struct Check {
    std::string key;
    std::function<bool()> holds;
    std::string message;
  };

  template <class T>
  static T* member_of(const Option& option) {
    const auto* typed = dynamic_cast<const Member<T>*>(&option);
    return typed != nullptr ? typed->address() : nullptr;
  }

  Option& adopt(std::unique_ptr<Option> option);
  void report_unknown_keys(const Value& map, const Place& place, std::string_view owner) const;

  std::vector<std::unique_ptr<Option>> options_;
  std::vector<Check> checks_;
};

/// A struct that declares its options.
template <class T>
concept Declared = requires(T section, Options& options) { section.declare(options); };

template <Declared T>
struct Codec<T> {
  static void read(const Value& value, T& target, const Place& place) {
    Options options;
    target.declare(options);
    options.read(value, place);
  }
  static Value write(T source) {
    Options options;
    source.declare(options);
    return options.write();
  }
  static Value schema(T fallback) {
    Options options;
    fallback.declare(options);
    return options.schema();
  }
};

/// Every option with its present value.
template <class T>
Value to_value(const T& source) {
  return Codec<T>::write(source);
}

/// Reads a T, with defaults for the keys that `value` lacks. Throws one InputError that lists every
/// problem. In the messages, `key` is put before each option's key.
template <class T>
T from_value(const Value& value, const std::string& key = {}) {
  Problems problems;
  T target{};
  if (!value.is_null()) {
    Codec<T>::read(value, target, Place(problems, key));
  }
  problems.throw_if_any();
  return target;
}

/// Checks a struct that was filled in C++, just as if it had been read from a config.
template <Declared T>
void validate(T section, const std::string& key = {}) {
  Problems problems;
  Options options;
  section.declare(options);
  options.read(options.write(), Place(problems, key));
  problems.throw_if_any();
}

}  // namespace descent
