#pragma once

#include "descent/core/host_device.hpp"

// Small functions of elements that several layers and rules hand to an Executor.
namespace descent::kernels {

struct Assign {
  DESCENT_HOST_DEVICE void operator()(float& to, float from) const { to = from; }
};

struct AddTo {
  DESCENT_HOST_DEVICE void operator()(float& sum, float term) const { sum += term; }
};

/// sum += factor * term.
struct AddMultiple {
  float factor;
  DESCENT_HOST_DEVICE void operator()(float& sum, float term) const { sum += factor * term; }
};

struct MultiplyBy {
  DESCENT_HOST_DEVICE void operator()(float& x, float factor) const { x *= factor; }
};

struct ScaleBy {
  float factor;
  DESCENT_HOST_DEVICE void operator()(float& x) const { x *= factor; }
};

struct DivideBy {
  float divisor;
  DESCENT_HOST_DEVICE void operator()(float& x) const { x /= divisor; }
};

/// y = x * weight + bias.
struct Affine {
  DESCENT_HOST_DEVICE void operator()(float& y, float x, float weight, float bias) const {
    y = x * weight + bias;
  }
};

// These are terms of sums.

struct Itself {
  DESCENT_HOST_DEVICE float operator()(float x) const { return x; }
};

struct Times {
  DESCENT_HOST_DEVICE float operator()(float x, float y) const { return x * y; }
};

/// This computes in double, so that finite floats cannot overflow the sum.
struct Square {
  DESCENT_HOST_DEVICE double operator()(double x) const { return x * x; }
};

struct SquaredDifference {
  DESCENT_HOST_DEVICE float operator()(float x, float y) const { return (x - y) * (x - y); }
};

struct Magnitude {
  DESCENT_HOST_DEVICE float operator()(float x) const { return x < 0 ? -x : x; }
};

}  // namespace descent::kernels
