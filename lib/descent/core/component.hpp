#pragma once

#include <algorithm>
#include <any>
#include <concepts>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "descent/core/options.hpp"

namespace descent {

/// A plain struct that a config can pick by its `type`.
///
/// The check for `type` must come first. Asking whether a Component is copyable would try its
/// converting constructor, which would evaluate Typed again.
template <class T>
concept Typed = requires {
  { T::type } -> std::convertible_to<std::string_view>;
} && Declared<T> && std::copyable<T>;

/// Holds any Typed struct by value. Each kind of component (Rule, Schedule, ...) derives from this
/// and adds the calls that it forwards, so the structs themselves need no base class.
class Component {
 public:
  std::string_view type() const { return type_; }
  void declare(Options& options) { declare_(value_, options); }

  /// The struct inside, or null if it is of another type.
  template <Typed T>
  const T* get_if() const {
    return std::any_cast<T>(&value_);
  }

 protected:
  template <Typed T>
  Component(std::in_place_t, T value)
      : value_(std::move(value)), type_(T::type), declare_([](std::any& held, Options& options) {
          std::any_cast<T&>(held).declare(options);
        }) {}

  template <Typed T>
  const T& held() const {
    return std::any_cast<const T&>(value_);
  }
  template <Typed T>
  T& held() {
    return std::any_cast<T&>(value_);
  }

 private:
  std::any value_;
  std::string_view type_;
  void (*declare_)(std::any&, Options&);
};

/// The types of one kind of component that configs can name. Add your own before reading a config:
///
///     descent::Rule::registry().add<MyRule>();
template <class Kind>
class Registry {
 public:
  /// Registers T. It replaces any registered type of the same name, and takes its place in the
  /// list.
  template <Typed T>
  Registry& add() {
    const auto same = std::ranges::find(defaults_, T::type, &Kind::type);
    defaults_.emplace(same == defaults_.end() ? same : defaults_.erase(same), T{});
    return *this;
  }

  /// Each type with its default options.
  const std::vector<Kind>& defaults() const { return defaults_; }

  std::vector<std::string> names() const {
    std::vector<std::string> names;
    names.reserve(defaults_.size());
    for (const Kind& known : defaults_) {
      names.emplace_back(known.type());
    }
    return names;
  }

 private:
  std::vector<Kind> defaults_;
};

template <class Kind>
concept ComponentKind = Declared<Kind> && std::derived_from<Kind, Component>;

template <ComponentKind Kind>
inline constexpr bool has_own_none<Kind> = true;

namespace detail {
/// The `type` of `{type: adam, ...}` or of its short form `adam`; null if there is none.
const Value* type_in(const Value& value);
void read_typed(const Value& value, Options& options, std::string_view type, const Place& place);
Value write_typed(const Options& options, std::string_view type);
Value typed_schema(const Options& options, std::string_view type);
}  // namespace detail

/// A config writes a component as `{type: NAME, ...}`, or as just `NAME`. A map without `type`
/// keeps the default's type.
template <ComponentKind Kind>
struct Codec<Kind> {
  static void read(const Value& value, Kind& target, const Place& place) {
    const Value* type = detail::type_in(value);
    if (type != nullptr && !is_word(*type, target.type())) {
      const auto index = read_choice(*type, Kind::registry().names(), place / "type");
      if (!index) {
        return;
      }
      target = Kind::registry().defaults()[*index];
    }
    Options options;
    target.declare(options);
    detail::read_typed(value, options, target.type(), place);
  }

  static Value write(Kind source) {
    Options options;
    source.declare(options);
    return detail::write_typed(options, source.type());
  }

  static Value schema(const Kind&) {
    std::vector<Value> forms{Value::map({{"enum", Value::list_of(Kind::registry().names())}})};
    for (Kind known : Kind::registry().defaults()) {
      Options options;
      known.declare(options);
      forms.push_back(detail::typed_schema(options, known.type()));
    }
    return any_of(std::move(forms));
  }
};

namespace detail {
std::string describe_typed(const Value& actual, const Value& defaults);
}

/// The type and those options that differ from its defaults: "sgd(momentum=0.9)".
template <ComponentKind Kind>
std::string describe(const Kind& component) {
  Value defaults = Value::map();
  for (const Kind& known : Kind::registry().defaults()) {
    if (known.type() == component.type()) {
      defaults = to_value(known);
    }
  }
  return detail::describe_typed(to_value(component), defaults);
}

}  // namespace descent
