#pragma once

#include <functional>
#include <string>

#include "command.hpp"
#include "console.hpp"
#include "descent/settings/expectation.hpp"

namespace trainer {

/// What a command has checked. With `--junit`, each check is a test case in an XML file.
class Checks {
 public:
  void declare(Arguments& arguments);

  /// Runs the command's work, which is the first case, and then writes the file. That case fails
  /// if the work throws, or ends with a status other than success or a missed expectation.
  int record(const std::string& name, Console& console, const std::function<int()>& work);

  /// Tells of each missed threshold, and returns the exit status.
  int enforce(const descent::Expectations& expectations, const descent::Metrics& metrics,
              Console& console);

 private:
  void write(const std::string& name, const std::string& error, double seconds) const;

  std::string junit_;
  descent::Value expected_ = descent::Value::map();
};

}  // namespace trainer
