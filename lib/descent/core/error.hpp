#pragma once

#include <stdexcept>

namespace descent {

/// The base of everything that descent throws on purpose.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A bad argument, config, table or model file. The message says where, what, and how to fix it.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The machine failed: a full disk, a refused write, a lost process.
class SystemError : public Error {
 public:
  using Error::Error;
};

/// A loss, gradient or weight is NaN or infinite.
class NonFiniteError : public Error {
 public:
  using Error::Error;
};

}  // namespace descent
