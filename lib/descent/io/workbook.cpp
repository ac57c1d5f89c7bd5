#include <algorithm>
#include <array>

#include "descent/core/text.hpp"
#include "descent/io/arrow/arrow_helper.hpp"
#include "descent/io/file_layout.hpp"
#include "descent/io/table_source.hpp"

namespace descent {

bool is_workbook(std::string_view start) {
  // A zip archive names its first file at this byte. Writers differ in which part comes first.
  constexpr std::size_t name_at = 30;
  constexpr std::array parts{"[Content_Types].xml", "_rels/", "docProps/", "xl/"};
  return start.size() > name_at && start.starts_with("PK\x03\x04") &&
         std::ranges::any_of(
             parts, [&](const char* part) { return start.substr(name_at).starts_with(part); });
}

void convert_workbook(const Sniffing& sniffing, FileLayout& layout) {
  Spool csv(nullptr, layout.name);
  const std::uint64_t max_bytes =
      file_limits::unpacked_allowance +
      file_limits::unpacked_ratio * std::filesystem::file_size(layout.path);
  const HelperReply reply = ask_arrow_helper(
      layout.name,
      Value::map({{"call", "convert_sheet"},
                  {"sheet", to_value(sniffing.options.sheet.given)},
                  {"trained_sheet", to_value(sniffing.expected.training.given.sheet.given)},
                  {"max_bytes", max_bytes}}),
      path_for_helper(layout.path) + '\0' + path_for_helper(csv.path()));
  sniffing.log.info(layout.name + ": reading the sheet " + quote(reply.header.at("sheet").text()) +
                    " (data.sheet)");
  if (const std::string& cell = reply.header.at("uncalculated").text(); !cell.empty()) {
    sniffing.log.warn(layout.name + ": formulas such as that in " + cell +
                      " were saved without their results, and are read as missing cells; open the "
                      "workbook in a spreadsheet program and save it");
  }
  layout.path = csv.path();
  layout.spool = std::move(csv);
}

}  // namespace descent
