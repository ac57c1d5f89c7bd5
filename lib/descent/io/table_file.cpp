#include "descent/io/table_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "descent/core/text.hpp"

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
  const Expected& expected = sniffing.expected;
  if (expected.training.names.empty()) {
    return numbered("c", layout.width);
  }
  const Names inputs = without(expected.training.names, expected.targets);
  if (layout.width != expected.training.names.size() && layout.width != inputs.size()) {
    throw InputError(fmt::format(
        "{}: it has no header and {} columns, but {} are expected{}; give it a header, or the "
        "columns of the training file in their order",
        layout.name, layout.width, expected.training.names.size(),
        expected.targets.empty() ? "" : fmt::format(" ({} without the target)", inputs.size())));
  }
  const Names& names = layout.width == inputs.size() ? inputs : expected.training.names;
  if (expected.training.has_header) {
    sniffing.log.warn(fmt::format(
        "{}: it has no header, so its columns are taken in the training file's order: {}",
        layout.name, quote(join(names))));
  }
  return names;
}

Names names_in(const FileLayout& layout, const Sniffing& sniffing) {
  if (layout.kind != FileKind::libsvm && layout.headings.empty()) {
    return names_by_place(layout, sniffing);
  }
  // LIBSVM's feature i is c(i+1), and its feature 0 is c0. So a name means the same whether or not
  // a file happens to use index 0.
  Names names = numbered("c", layout.width);
  if (layout.libsvm.lowest_index == 0) {
    names.insert(names.begin() + 1, "c0");
    names.pop_back();
  }
  for (std::size_t place = 0; place < layout.headings.size(); ++place) {
    names[place] =
        trim(layout.headings[place]).empty() ? names[place] : trim(layout.headings[place]);
  }
  return names;
}

/// A later column of the same name gets a suffix: x, x.1, x.2.
void rename_duplicates(Names& names, const std::string& file, Log& log) {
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

template <class Work>
void keeping_failure(Chunk& chunk, const Work& work) {
  try {
    work();
  } catch (const InputError&) {
    chunk.failure = std::current_exception();
  }
}

}  // namespace

TableFile::TableFile(const TableSource& source, const Sniffing& sniffing, Passes passes)
    : max_rows_(sniffing.options.max_rows), log_(&sniffing.log) {
  Names label_names;
  if (!source.labels.empty()) {
    // The options describe the main file. Labels of one word each look like a header.
    const Expected bare{{{"label"}, false}};
    try {
      labels_ = std::make_unique<TableFile>(TableSource{source.labels},
                                            Sniffing{{}, bare, sniffing.log, true}, passes);
    } catch (const EmptyFileError&) {
      // The pair may be skipped only if this finds the rows empty too.
      const TableFile rows({source.path}, {sniffing.options, {}, sniffing.log}, passes);
      throw InputError(fmt::format("{}: it is empty, unlike {}; each row needs exactly one label",
                                   source.labels.string(), rows.layout().name));
    }
    const FileLayout& labels = labels_->layout();
    label_names = labels.width == 1 ? Names{"label"} : numbered("label", labels.width);
    if (labels.kind == FileKind::libsvm) {
      throw InputError(labels.name + ": labels must be IDX, .npy or a column of text");
    }
  }
  Expected expected = sniffing.expected;
  expected.training.names = without(expected.training.names, label_names);
  expected.targets = without(expected.targets, label_names);
  const Sniffing of_main{sniffing.options, expected, sniffing.log};
  layout_.name = source.path == "-" ? "stdin" : source.path.string();
  layout_.path = source.path;
  if (source.frame) {
    layout_.kind = FileKind::arrow;
    adopt_arrow_table(source.frame, layout_);
  } else if (auto content = sniff_file(layout_, of_main, passes); is_pipe(layout_.path)) {
    pipe_ = std::move(content);
  }
  names_ = sniffing.holds_labels ? numbered("label", layout_.width) : names_in(layout_, of_main);
  names_.insert(names_.end(), label_names.begin(), label_names.end());
  rename_duplicates(names_, layout_.name, sniffing.log);
}

bool TableFile::is_unnamed(std::size_t column) const {
  // The others are how pandas saves an index.
  return column < layout_.headings.size() &&
         (trim(layout_.headings[column]).empty() || names_[column] == "Unnamed: 0" ||
          names_[column] == "__index_level_0__");
}

bool TableFile::is_pandas_index(std::size_t column) const {
  return names_[column].starts_with("Unnamed: 0") ||
         (layout_.arrow && column < layout_.width && layout_.arrow->fields[column].is_index);
}

std::string TableFile::where(std::size_t column, RowLines lines) const {
  const bool is_label = column >= layout_.width;
  const FileLayout& layout = is_label ? labels_->layout() : layout_;
  return fmt::format("{}:{}{}: column {} ({})", layout.name, layout.encoding.empty() ? " row " : "",
                     is_label ? lines.label_line : lines.line,
                     column + 1 - (is_label ? layout_.width : 0), quote(names_[column]));
}

Chunk TableFile::make_chunk() const { return {names_.size(), layout_.types}; }

Chunk TableFile::sample() const {
  Chunk chunk{names_.size()};
  for (const std::vector<std::string>& cells : layout_.sample) {
    std::vector<std::string_view> texts(cells.begin(), cells.end());
    // A row without a target would be dropped.
    texts.resize(names_.size(), "0");
    chunk.add_row(0, texts);
  }
  return chunk;
}

void TableFile::ask_for(std::size_t column) {
  wanted_.resize(names_.size());
  wanted_[column] = true;
}

void TableFile::rewind() {
  const auto content = [&] { return pipe_ ? std::move(pipe_) : open_content(layout_); };
  if (layout_.arrow) {
    chunks_ = arrow_chunks(layout_, wanted_.empty() ? std::vector(names_.size(), true) : wanted_);
  } else if (layout_.kind == FileKind::libsvm) {
    chunks_ = libsvm_chunks(content(), layout_, std::exchange(log_, nullptr));
  } else if (layout_.kind == FileKind::jsonl || layout_.kind == FileKind::arff) {
    chunks_ =
        (layout_.kind == FileKind::arff ? arff_chunks : json_lines_chunks)(content(), layout_);
  } else {
    chunks_ = (layout_.encoding.empty() ? array_chunks : delimited_chunks)(content(), layout_);
  }
  has_ended_ = false;
  rows_ = next_label_ = 0;
  if (labels_) {
    labels_->rewind();
    label_rows_ = labels_->make_chunk();
  }
}

void TableFile::close() {
  chunks_.reset();
  if (labels_) {
    labels_->close();
  }
}

bool TableFile::fetch(Chunk& chunk, std::size_t bytes) {
  chunk.lines.clear();
  chunk.copies.clear();
  if (has_ended_ || rows_ == max_rows_) {
    return false;
  }
  keeping_failure(chunk, [&] { has_ended_ = !chunks_->fetch(chunk, bytes); });
  if (counts_rows() && !chunk.failure) {
    keeping_failure(chunk, [&] { has_ended_ ? void() : chunks_->split(chunk); });
    chunk.lines.resize(std::min(chunk.rows(), max_rows_ - rows_));
    rows_ += chunk.rows();
    chunk.failure = rows_ == max_rows_ ? nullptr : chunk.failure;
  }
  if (labels_) {
    keeping_failure(chunk, [&] { add_labels(chunk, has_ended_); });
  }
  has_ended_ = has_ended_ || chunk.failure;
  return !has_ended_ || chunk.failure;
}

void TableFile::split(Chunk& chunk) const {
  if (!counts_rows() && !chunk.failure) {
    keeping_failure(chunk, [&] { chunks_->split(chunk); });
  }
}

void TableFile::add_labels(Chunk& chunk, bool at_end) {
  const auto has_label = [&] {
    while (next_label_ == label_rows_.rows() && labels_->fetch(label_rows_, ByteSource::block)) {
      labels_->split(label_rows_);
      label_rows_.throw_failure();
      next_label_ = 0;
    }
    return next_label_ < label_rows_.rows();
  };
  const std::size_t rows = chunk.rows();
  for (std::size_t row = 0; row < rows + (at_end ? 1 : 0); ++row, ++next_label_) {
    if (has_label() == at_end) {
      chunk.lines.resize(row);
      throw InputError(fmt::format("{}: it has {} rows than {}; each row needs exactly one label",
                                   labels_->layout().name, at_end ? "more" : "fewer",
                                   layout_.name));
    }
    for (std::size_t column = 0; column < label_rows_.width && !at_end; ++column) {
      chunk.texts[row * chunk.width + layout_.width + column] =
          chunk.copies.emplace_back(label_rows_.text(next_label_, column));
      chunk.lines[row].label_line = label_rows_.lines[next_label_].line;
    }
  }
}

}  // namespace descent
