#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/io/file_layout.hpp"

namespace descent {
namespace {

struct ForeignFormat {
  std::string_view magic;
  std::string_view what;
  std::string_view remedy = "export the table as CSV";
};

constexpr auto foreign_formats = std::to_array<ForeignFormat>({
    {"\xD0\xCF\x11\xE0", "an old (xls) or encrypted Excel workbook",
     "save it as xlsx without a password, or as CSV"},
    {"FEA1", "a Feather file of version 1", "save it with a newer version, or as Parquet"},
    {"\x89HDF", "an HDF5 file"},
    {"SQLite format 3", "an SQLite database"},
    {"MATLAB 5.0", "a MATLAB file"},
    {"\x80\x04\x95", "a Python pickle"},
    {"\x80\x05\x95", "a Python pickle"},
    {"%PDF-", "a PDF document"},
    {"\x89PNG", "a PNG image"},
    {"\xFF\xD8\xFF", "a JPEG image"},
    {"7z\xBC\xAF", "a 7z archive", "unpack it first"},
    {"PK\x03\x04", "an archive that was packed again", "unpack it once"},
    {"\x1F\x8B", "compressed twice", "unpack it once"},
    {"version https://git-lfs", "a Git LFS pointer", "fetch the file with `git lfs pull`"},
});

/// Empty for any other text.
std::string_view markup_name(std::string_view start) {
  constexpr std::size_t enough = 512;
  std::string text = lowercase(start.substr(0, enough));
  std::erase_if(text, [](char letter) { return trim({&letter, 1}).empty(); });
  for (const std::string_view opening : {"{\"", "[{", "[["}) {
    if (text.starts_with(opening)) {
      return "JSON, but not with an object on each line, as `jq -c '.[]'` writes it";
    }
  }
  if (text.starts_with("<!doctype") || text.starts_with("<html")) {
    return "an HTML page";
  }
  return text.starts_with("<?xml") ? "XML" : "";
}

}  // namespace

void refuse_foreign(std::string_view start, const std::string& name) {
  for (const ForeignFormat& format : foreign_formats) {
    if (start.starts_with(format.magic)) {
      throw InputError(fmt::format("{}: this is {}; {}", name, format.what, format.remedy));
    }
  }
}

void refuse_foreign_text(std::string_view start, const std::string& name) {
  if (const std::string_view markup = markup_name(start); !markup.empty()) {
    throw InputError(fmt::format(
        "{}: this is {}; export the table as CSV, or set data.format: csv if it is", name, markup));
  }
}

}  // namespace descent
