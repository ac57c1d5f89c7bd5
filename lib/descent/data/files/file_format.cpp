#include "descent/data/files/file_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/data/files/libsvm.hpp"
#include "descent/data/files/open_file.hpp"

namespace descent {
namespace {

using Names = std::vector<std::string>;

Names numbered(std::string_view stem, std::size_t count) {
  Names names;
  for (std::size_t place = 1; place <= count; ++place) {
    names.push_back(fmt::format("{}{}", stem, place));
  }
  return names;
}

Names without(Names names, const Names& unwanted) {
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::find(unwanted, name) != unwanted.end();
  });
  return names;
}

/// The names of a file that has none of its own.
Names names_by_place(const FileLayout& layout, const Sniffing& sniffing) {
  const ExpectedColumns& expected = sniffing.expected;
  if (expected.names.empty()) {
    return numbered("c", layout.width);
  }
  const Names inputs = without(expected.names, expected.targets);
  if (layout.width != expected.names.size() && layout.width != inputs.size()) {
    throw InputError(fmt::format(
        "{}: it has no header and {} columns, but {} are expected{}; give it a header, or the "
        "columns of the training file in their order",
        layout.name, layout.width, expected.names.size(),
        expected.targets.empty() ? "" : fmt::format(" ({} without the target)", inputs.size())));
  }
  const Names& names = layout.width == inputs.size() ? inputs : expected.names;
  if (expected.from_header) {
    sniffing.log.warn(fmt::format(
        "{}: it has no header, so its columns are taken in the training file's order: {}",
        layout.name, quote(join(names))));
  }
  return names;
}

void name_columns(const FileLayout& layout, const Sniffing& sniffing, FileFormat& format) {
  format.unnamed.resize(layout.width);
  if (layout.kind == FileKind::libsvm) {
    format.names = libsvm_names(layout.libsvm);
  } else if (layout.headings.empty()) {
    format.names = names_by_place(layout, sniffing);
  } else {
    format.names = numbered("c", layout.width);
    for (std::size_t place = 0; place < layout.width; ++place) {
      const std::string_view heading = trim(layout.headings[place]);
      // The latter is how pandas saves an index that it has read back as a column.
      format.unnamed[place] = heading.empty() || heading == "Unnamed: 0";
      if (!heading.empty()) {
        format.names[place] = heading;
      }
    }
  }
}

/// A later column of the same name gets a suffix: x, x.1, x.2.
void tell_twins_apart(Names& names, const std::string& file, Log& log) {
  const std::unordered_set<std::string> written(names.begin(), names.end());
  std::unordered_map<std::string, std::size_t> suffixes;
  Names renamed;
  for (std::string& name : names) {
    const auto [entry, is_first] = suffixes.emplace(name, 0);
    if (!is_first) {
      while (written.contains(name)) {
        name = fmt::format("{}.{}", entry->first, ++entry->second);
      }
      renamed.push_back(name);
    }
  }
  if (!renamed.empty()) {
    log.warn(fmt::format("{}: the header repeats names, so the later columns are called {}", file,
                         quote(join(renamed))));
  }
}

}  // namespace

SniffedTable sniff_table(const TableSource& source, const Sniffing& sniffing, Passes passes) {
  SniffedFile labels;
  Names label_names;
  if (!source.labels.empty()) {
    // The options describe the main file. Labels of one word each look like a header.
    const ExpectedColumns bare{{"label"}, false};
    labels = sniff_file(source.labels, {{}, bare, sniffing.log}, passes);
    label_names =
        labels.layout->width == 1 ? Names{"label"} : numbered("label", labels.layout->width);
    if (labels.layout->kind == FileKind::libsvm) {
      throw InputError(labels.layout->name + ": labels must be IDX, .npy or a column of text");
    }
  }
  const ExpectedColumns expected{
      without(sniffing.expected.names, label_names), sniffing.expected.from_header,
      without(sniffing.expected.targets, label_names), sniffing.expected.known_words};
  const Sniffing of_main{sniffing.options, expected, sniffing.log};
  SniffedFile main = sniff_file(source.path, of_main, passes);

  SniffedTable table;
  FileFormat& format = table.format;
  format.source = source;
  format.most_rows = sniffing.options.most_rows;
  format.kind = main.layout->kind;
  format.separator = main.layout->delimited.separator;
  format.has_header = !main.layout->headings.empty();
  format.sample = main.layout->sample;
  name_columns(*main.layout, of_main, format);
  format.names.insert(format.names.end(), label_names.begin(), label_names.end());
  format.unnamed.resize(format.names.size());
  tell_twins_apart(format.names, main.layout->name, sniffing.log);
  for (SniffedFile* file : {&main, &labels}) {
    if (file->layout) {
      format.layouts.push_back(file->layout);
      table.readers.push_back(std::move(file->rows));
    }
  }
  return table;
}

FileFormat sniff(const TableSource& source, const ReadOptions& options, Log& log,
                 const ExpectedColumns& expected) {
  return sniff_table(source, {options, expected, log}, Passes::many).format;
}

}  // namespace descent
