#include "descent/report/sweep_page.hpp"

#include "descent/formats/files.hpp"
#include "descent/report/markup.hpp"

namespace descent {

void write_sweep_page(const std::filesystem::path& folder) {
  const std::string summary = escape_markup(read_file(folder / "summary.json"));
  write_file(folder / "report.html", "<!doctype html><pre>" + summary + "</pre>\n", Sync::no);
}

}  // namespace descent
