#pragma once

#include "descent/core/problems.hpp"
#include "descent/core/value.hpp"

// These functions translate the optimizer configs of Keras 3 and TF.js, which look like
// `{"class_name": ..., "config": {...}}`, or have `className`. A recipe here is the tree that
// `from_value<Recipe>` reads and `to_value(Recipe)` writes. A setting that is unknown, or has no
// equivalent on the other side, throws InputError with the reason.
namespace descent {

Value recipe_from_keras(const Value& json);
Value recipe_from_tfjs(const Value& json);

/// What `keras.optimizers.deserialize` takes.
Value recipe_to_keras(const Value& recipe);
/// The class name, and what that class's `fromConfig` takes.
Value recipe_to_tfjs(const Value& recipe);

/// Looks at the `optimizer` of `settings`, and of each of its `params`. If that is a Keras or TF.js
/// config, it is replaced with the equivalent sections.
void translate_foreign_optimizers(Value& settings, const Place& place);

}  // namespace descent
