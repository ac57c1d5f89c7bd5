#include <fmt/format.h>

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/io/arrow/arrow_file.hpp"
#include "descent/io/table_file.hpp"
#include "descent/io/text_decoder.hpp"

namespace descent {
namespace {

void copy_to_disk(ByteSource& bytes, FileLayout& layout) {
  layout.spool = Spool(&bytes, layout.name);
  layout.path = layout.spool->path();
}

struct TextStart {
  std::string_view lines;
  bool is_all = false;
};

/// Enough whole lines to judge the text by, also if they are long or many are skipped.
TextStart peek_lines(PeekableBytes& text, std::size_t skipped, const std::string& name) {
  constexpr std::size_t enough_lines = 16;
  constexpr std::size_t enough_bytes = std::size_t{1} << 21U;
  for (std::size_t size = 2 * ByteSource::block;; size *= 2) {
    const std::string_view start = text.peek(size);
    if (start.size() < size) {
      return {start, true};
    }
    const auto lines = static_cast<std::size_t>(
        std::max(std::ranges::count(start, '\n'), std::ranges::count(start, '\r')));
    if (lines == 0 && size >= file_limits::row_bytes) {
      throw InputError(fmt::format("{}:1: this row is longer than {} MiB, which is the limit", name,
                                   file_limits::row_bytes >> 20U));
    }
    if (lines > skipped + (size < enough_bytes ? enough_lines : 1) ||
        size >= file_limits::row_bytes) {
      return {start.substr(0, start.find_last_of("\r\n") + 1)};
    }
  }
}

/// The last few whole lines. UTF-8 is checked when its rows are read.
std::string last_lines(const FileLayout& layout) {
  const auto text =
      layout.encoding == utf8 ? unpack(open_bytes(layout.path), layout.name) : open_content(layout);
  text->skip_to_last(2 * ByteSource::block);
  std::string before;
  std::string last;
  while (append_bytes(*text, ByteSource::block, last) == ByteSource::block) {
    std::swap(before, last);
    last.clear();
  }
  return before.append(last).erase(0, before.find_first_of("\r\n"));
}

void choose_encoding(std::string_view start, const Sniffing& sniffing, FileLayout& layout) {
  const std::string marked(marked_encoding(start));
  const std::optional<std::string>& given = sniffing.options.encoding.given;
  const std::string trained =
      sniffing.expected.training.given.encoding.given.value_or(std::string(utf8));
  layout.encoding = marked.empty() ? lowercase(given.value_or(trained)) : marked;
  layout.encoding_is_inherited = marked.empty() && !given;
}

/// For a format whose layout takes a pass of its own, which a pipe could not repeat.
std::unique_ptr<ByteSource> text_from_start(ByteSource& text, FileLayout& layout) {
  if (is_pipe(layout.path)) {
    copy_to_disk(text, layout);
    layout.encoding = utf8;
  }
  return open_content(layout);
}

FileKind kind_of_text(std::string_view start, const std::string& name) {
  if (looks_like_arff(start)) {
    return FileKind::arff;
  }
  if (looks_like_json_lines(start)) {
    return FileKind::jsonl;
  }
  refuse_foreign_text(start, name);
  return looks_like_libsvm(start) ? FileKind::libsvm : FileKind::csv;
}

/// `automatic` for text.
FileKind kind_of_bytes(std::string_view start, const FileLayout& layout) {
  if (is_workbook(start)) {
    return FileKind::xlsx;
  }
  refuse_foreign(start, layout.name);
  const FileKind kind =
      arrow_kind(start) != FileKind::automatic ? arrow_kind(start) : array_kind(start);
  // Under such a name, the start of a file that ends so is damaged, as Arrow will say.
  return kind == FileKind::automatic && ends_like_arrow(layout.path)
             ? arrow_kind_of_name(layout.name)
             : kind;
}

void sniff_libsvm(ByteSource& text, const Sniffing& sniffing, FileLayout& layout) {
  LibsvmLayout& libsvm = layout.libsvm;
  if (const std::vector<std::string>& names = sniffing.expected.training.names; !names.empty()) {
    libsvm.lowest_index = names.size() > 1 && names[1] == "c0" ? 0 : 1;
    libsvm.highest_index = names.size() + libsvm.lowest_index - 2;
  } else {
    libsvm = survey_libsvm(text_from_start(text, layout), layout.name);
    libsvm.highest_index = sniffing.options.features.given.value_or(libsvm.highest_index);
  }
  layout.width = libsvm.highest_index + 2 - libsvm.lowest_index;
  layout.types.assign(layout.width, CellType::real);
  layout.types.front() = CellType::untyped;
}

void sniff_text(PeekableBytes& text, const Sniffing& sniffing, FileLayout& layout) {
  const ReadOptions& trained = sniffing.expected.training.given;
  const TextStart start = peek_lines(
      text, sniffing.options.skip_rows.given.value_or(trained.skip_rows.given.value_or(0)),
      layout.name);
  if (layout.kind == FileKind::automatic && trained.format != FileKind::csv) {
    layout.kind = kind_of_text(start.lines, layout.name);
  }
  if (layout.kind == FileKind::libsvm) {
    sniff_libsvm(text, sniffing, layout);
    return;
  }
  if (layout.kind == FileKind::jsonl || layout.kind == FileKind::arff) {
    (layout.kind == FileKind::arff ? sniff_arff : sniff_json_lines)(text_from_start(text, layout),
                                                                    layout);
    return;
  }
  layout.kind = layout.kind == FileKind::xlsx ? layout.kind : FileKind::csv;
  const bool needs_tail =
      !start.is_all && !is_pipe(layout.path) && !sniffing.expected.keeps_all_records;
  const std::string tail = needs_tail ? last_lines(layout) : std::string();
  sniff_delimited(start.lines, start.is_all ? start.lines : tail, sniffing, layout);
}

/// A sheet may have titles and totals as delimited text may, so it is read as such.
std::unique_ptr<ByteSource> sniff_workbook(const Sniffing& sniffing, FileLayout& layout) {
  convert_workbook(sniffing, layout);
  layout.encoding = utf8;
  ReadOptions options = sniffing.options;
  options.separator = ",";
  options.escape.given = Escape::doubled;
  auto text = std::make_unique<PeekableBytes>(open_content(layout));
  sniff_text(*text, {options, sniffing.expected, sniffing.log}, layout);
  return text;
}

}  // namespace

bool is_pipe(const std::filesystem::path& path) {
  std::error_code error;
  return path == "-" || std::filesystem::is_other(path, error);
}

std::unique_ptr<ByteSource> open_content(const FileLayout& layout) {
  auto bytes = unpack(open_bytes(layout.path), layout.name);
  return layout.encoding.empty() ? std::move(bytes)
                                 : decode_text(std::move(bytes), layout.encoding,
                                               layout.encoding_is_inherited, layout.name);
}

std::unique_ptr<ByteSource> sniff_file(FileLayout& layout, const Sniffing& sniffing,
                                       Passes passes) {
  if (is_pipe(layout.path) && passes == Passes::many) {
    copy_to_disk(*open_bytes(layout.path), layout);
  }
  std::unique_ptr<PeekableBytes> content = unpack(open_bytes(layout.path), layout.name);
  layout.kind = sniffing.options.format;
  if (constexpr std::size_t magic_bytes = 512; layout.kind == FileKind::automatic) {
    layout.kind = kind_of_bytes(content->peek(magic_bytes), layout);
  }
  if (layout.kind == FileKind::xlsx) {
    copy_to_disk(*content, layout);
    return sniff_workbook(sniffing, layout);
  }
  if (layout.kind == FileKind::parquet || layout.kind == FileKind::arrow) {
    // Arrow must be able to seek in it.
    if (is_pipe(layout.path) || arrow_kind_of_file(layout.path) != arrow_kind(content->peek(8))) {
      copy_to_disk(*content, layout);
    }
    adopt_arrow_table(open_arrow_file(layout, sniffing.options.spells_periods), layout);
    return nullptr;
  }
  if (layout.kind == FileKind::npy || layout.kind == FileKind::idx) {
    sniff_array(*content, layout);
    const bool is_single =
        layout.array.type == ArrayLayout::Type::real && layout.array.item_bytes == 4;
    layout.types.assign(layout.width, is_single ? CellType::single : CellType::real);
    if (layout.array.fortran_order) {
      copy_to_disk(*content, layout);
    }
  } else {
    choose_encoding(content->peek(ByteSource::block), sniffing, layout);
    content = std::make_unique<PeekableBytes>(decode_text(
        std::move(content), layout.encoding, layout.encoding_is_inherited, layout.name));
    sniff_text(*content, sniffing, layout);
  }
  if (sniffing.options.format == FileKind::automatic && layout.kind != FileKind::csv) {
    sniffing.log.info(fmt::format("{}: read as {} (data.format), with {} columns", layout.name,
                                  name_of(layout.kind), layout.width));
  }
  return content;
}

}  // namespace descent
