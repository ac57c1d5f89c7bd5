#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/io/file_layout.hpp"

namespace descent {
namespace {

using namespace std::string_view_literals;

struct ForeignFormat {
  std::string_view magic;
  std::string_view what;
  std::string_view remedy = "export the table as CSV";
  std::size_t place = 0;
};

constexpr std::string_view unpack_it = "unpack it first (only gzip is read as it is)";

constexpr std::array<ForeignFormat, 18> foreign_formats{{
    {"PK\x03\x04", "a zip archive, such as an Excel workbook (xlsx) or an .npz",
     "save the sheet as CSV, or unzip it"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook (xls)", "save the sheet as CSV"},
    {"FEA1", "a Feather file of version 1", "save it with a newer version, or as Parquet"},
    {"\x89HDF", "an HDF5 file"},
    {"SQLite format 3", "an SQLite database"},
    {"MATLAB 5.0", "a MATLAB file"},
    {"\x80\x04\x95", "a Python pickle"},
    {"\x80\x05\x95", "a Python pickle"},
    {"%PDF-", "a PDF document"},
    {"\x89PNG", "a PNG image"},
    {"\xFF\xD8\xFF", "a JPEG image"},
    {"1AY&SY", "compressed with bzip2", unpack_it, 4},
    {"\xFD\x37zXZ", "compressed with xz", unpack_it},
    {"\x28\xB5\x2F\xFD", "compressed with zstd", unpack_it},
    {"7z\xBC\xAF", "a 7z archive", unpack_it},
    {"\x1F\x8B", "compressed with gzip twice", "gunzip it once"},
    {"\0ustar"sv, "a tar archive", unpack_it, 256},
    {"version https://git-lfs", "a Git LFS pointer", "fetch the file with `git lfs pull`"},
}};

/// Empty for any other text.
std::string_view markup_name(std::string_view start) {
  constexpr std::size_t enough = 512;
  // An ARFF file may open with any number of comments.
  std::string_view below = trim(start);
  while (below.starts_with('%')) {
    below = trim(below.substr(std::min(below.find_first_of("\r\n"), below.size())));
  }
  if (lowercase(below.substr(0, enough)).starts_with("@relation")) {
    return "an ARFF file";
  }
  std::string text = lowercase(start.substr(0, enough));
  std::erase_if(text, [](char letter) { return trim({&letter, 1}).empty(); });
  for (const std::string_view opening : {"{\"", "[{", "[["}) {
    if (text.starts_with(opening)) {
      return "JSON";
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
    if (start.size() > format.place && start.substr(format.place).starts_with(format.magic)) {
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
