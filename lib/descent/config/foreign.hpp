#pragma once

#include "descent/core/problems.hpp"
#include "descent/core/value.hpp"

// Optimizer configs of Keras 3 and TF.js: `{"class_name": ..., "config": {...}}`, or `className`.
// A recipe here is the tree that `from_value<Recipe>` reads and `to_value(Recipe)` writes.
// What has no equivalent on the other side, or is unknown, throws InputError with the reason.
namespace descent {

Value recipe_from_keras(const Value& json);
Value recipe_from_tfjs(const Value& json);

/// What `keras.optimizers.deserialize` takes.
Value recipe_to_keras(const Value& recipe);
/// The class name, and what that class's `fromConfig` takes.
Value recipe_to_tfjs(const Value& recipe);

/// Where the `optimizer` of a map, or of one of its `params`, is either tool's config, replaces it
/// with the sections that it stands for.
void translate_foreign_optimizers(Value& settings, const Place& place);

}  // namespace descent
