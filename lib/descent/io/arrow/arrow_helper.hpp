#pragma once

#include <string>

#include "descent/core/value.hpp"

// Arrow's library reads and writes its files in a process of its own, arrow_helper.py. It is large,
// and may need a newer C++ runtime than this program has. It is started on first use.
namespace descent {

/// Names the Python that has PyArrow. The environment's DESCENT_PYTHON overrides it.
void set_arrow_python(std::string program);

struct HelperReply {
  Value header;
  std::string payload;
};

/// Throws InputError, with `name` in front, if the helper cannot start or do what is asked.
HelperReply ask_arrow_helper(const std::string& name, const Value& request,
                             std::string_view payload = {});

/// From the build: the helper's source, and a Python to run it, or an empty text.
extern const std::string_view arrow_helper_script;
extern const std::string_view built_arrow_python;

}  // namespace descent
