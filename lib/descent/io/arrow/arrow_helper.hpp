#pragma once

#include <filesystem>
#include <string>

#include "descent/core/value.hpp"

// Arrow's library reads and writes its files in a process of its own, arrow_helper.py. It is large,
// and may need a newer C++ runtime than this program has. It is started on first use. It also reads
// Excel workbooks, through workbook.py.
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

/// The path as the helper's process must spell it.
std::string path_for_helper(const std::filesystem::path& path);

/// The sources of arrow_helper.py and of workbook.py, from the build.
extern const std::string_view arrow_helper_script;
extern const std::string_view workbook_script;

}  // namespace descent
