#include "descent/data/files/open_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/data/files/array.hpp"
#include "descent/data/files/delimited.hpp"
#include "descent/data/files/foreign.hpp"
#include "descent/data/files/gzip.hpp"
#include "descent/data/files/libsvm.hpp"
#include "descent/data/files/limits.hpp"
#include "descent/data/files/text_decoder.hpp"

namespace descent {
namespace {

constexpr std::size_t magic_bytes = 512;

bool is_stream(const std::filesystem::path& path) {
  std::error_code error;
  return path == "-" || std::filesystem::is_other(path, error);
}

bool is_array(FileKind kind) { return kind == FileKind::npy || kind == FileKind::idx; }

std::unique_ptr<Lookahead> open_unpacked(const FileLayout& layout) {
  return unpack(open_bytes(layout.path), layout.name);
}

std::unique_ptr<ByteSource> open_text(const FileLayout& layout) {
  return decode_text(open_unpacked(layout), layout.encoding, layout.name);
}

/// `content` is unpacked, and decoded if it is text.
std::unique_ptr<RowReader> rows_of(std::unique_ptr<ByteSource> content, const FileLayout& layout,
                                   Log* log) {
  if (is_array(layout.kind)) {
    return array_rows(std::move(content), layout);
  }
  return layout.kind == FileKind::libsvm ? libsvm_rows(std::move(content), layout, log)
                                         : delimited_rows(std::move(content), layout);
}

struct TextStart {
  std::string_view lines;
  bool is_all = false;
};

/// Enough whole lines to judge the text by, also if they are long or many are skipped.
TextStart peek_lines(Lookahead& text, std::size_t skipped, const std::string& name) {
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

/// Fills in a layout while it keeps the file's content unread, in case that is a pipe.
class FileSniffer {
 public:
  FileSniffer(const std::filesystem::path& path, const Sniffing& sniffing, Passes passes)
      : sniffing_(&sniffing) {
    layout_->name = path == "-" ? "stdin" : path.string();
    layout_->path = path;
    if (is_stream(path) && passes == Passes::many) {
      copy_to_disk(*open_bytes(path));
    }
    content_ = open_unpacked(*layout_);
  }

  SniffedFile sniff() {
    layout_->kind = sniffing_->options.format;
    if (layout_->kind == FileKind::automatic) {
      guess_binary_kind();
    }
    if (is_array(layout_->kind)) {
      sniff_array(*content_, *layout_);
      if (layout_->array.fortran_order) {
        copy_to_disk(*content_);
      }
    } else {
      sniff_text();
    }
    if (sniffing_->options.format == FileKind::automatic && layout_->kind != FileKind::csv) {
      sniffing_->log.info(fmt::format("{}: read as {} (data.format), with {} columns",
                                      layout_->name, name_of(layout_->kind), layout_->width));
    }
    if (!is_stream(layout_->path)) {
      return {layout_, nullptr};
    }
    return {layout_, rows_of(std::move(content_), *layout_, &sniffing_->log)};
  }

 private:
  void copy_to_disk(ByteSource& bytes) {
    layout_->spool = Spool(bytes, layout_->name);
    layout_->path = layout_->spool->path();
  }

  void guess_binary_kind() {
    const std::string_view start = content_->peek(magic_bytes);
    if (looks_like_npy(start)) {
      layout_->kind = FileKind::npy;
    } else if (looks_like_idx(start)) {
      layout_->kind = FileKind::idx;
    } else {
      refuse_foreign(start, layout_->name);
    }
  }

  void sniff_text() {
    const std::string tail = settle_encoding();
    content_ = std::make_unique<Lookahead>(
        decode_text(std::move(content_), layout_->encoding, layout_->name));
    const TextStart start =
        peek_lines(*content_, sniffing_->options.skip_rows.given.value_or(0), layout_->name);
    if (layout_->kind == FileKind::automatic) {
      layout_->kind = looks_like_libsvm(start.lines) ? FileKind::libsvm : FileKind::csv;
    }
    if (layout_->kind == FileKind::libsvm) {
      sniff_libsvm();
    } else {
      sniff_delimited(start.lines, start.is_all ? start.lines : tail, *sniffing_, *layout_);
    }
  }

  /// Reads all of a regular file, and so can also return its last lines, decoded.
  std::string settle_encoding() {
    const TextEncoding given = sniffing_->options.encoding;
    TextEncoding& encoding = layout_->encoding;
    encoding =
        given == TextEncoding::automatic ? evident_encoding(content_->peek(magic_bytes)) : given;
    const bool open = encoding == TextEncoding::automatic;
    TextSurvey survey;
    if (!is_stream(layout_->path)) {
      survey = open ? survey_text(*open_unpacked(*layout_)) : survey_text(*open_text(*layout_));
      encoding = open ? survey.encoding : encoding;
    } else if (open) {
      const std::string_view bytes = content_->peek(ByteSource::block);
      MemoryBytes start(bytes.substr(0, bytes.find_last_of("\r\n")));
      const TextEncoding seen = survey_text(start).encoding;
      encoding = seen == TextEncoding::windows1252 ? seen : encoding;
    }
    if (encoding != given && encoding != TextEncoding::utf8) {
      sniffing_->log.info(
          fmt::format("{}: read as {} (data.encoding)", layout_->name, name_of(encoding)));
    }
    if (!open || encoding != TextEncoding::windows1252) {
      return survey.tail;
    }
    // The pass reports a zero byte, with its true line.
    std::erase(survey.tail, '\0');
    const auto decoded = decode_text(std::make_unique<MemoryBytes>(survey.tail), encoding, "");
    std::string tail;
    append_bytes(*decoded, 3 * survey.tail.size(), tail);
    return tail;
  }

  void sniff_libsvm() {
    const std::optional<std::int64_t> given = sniffing_->options.features.given;
    const std::vector<std::string>& names = sniffing_->expected.names;
    LibsvmLayout& libsvm = layout_->libsvm;
    if (!names.empty()) {
      libsvm = libsvm_layout(names);
    } else if (is_stream(layout_->path)) {
      copy_to_disk(*content_);
      layout_->encoding = TextEncoding::utf8;
    }
    if (!is_stream(layout_->path)) {
      const LibsvmLayout seen = survey_libsvm(open_text(*layout_), layout_->name);
      if (names.empty()) {
        libsvm = {given ? static_cast<std::size_t>(*given) : seen.highest_index,
                  seen.has_index_zero};
      }
      if (seen.highest_index > libsvm.highest_index ||
          (seen.has_index_zero && !libsvm.has_index_zero)) {
        sniffing_->log.warn(fmt::format(
            "{}: features outside {} to {} are left out; train with a higher data.features to use "
            "them, and count from the same index in all files",
            layout_->name, libsvm.has_index_zero ? 0 : 1, libsvm.highest_index));
      }
    }
    layout_->width = libsvm.highest_index + (libsvm.has_index_zero ? 2 : 1);
  }

  const Sniffing* sniffing_;
  std::shared_ptr<FileLayout> layout_ = std::make_shared<FileLayout>();
  std::unique_ptr<Lookahead> content_;
};

}  // namespace

SniffedFile sniff_file(const std::filesystem::path& path, const Sniffing& sniffing, Passes passes) {
  return FileSniffer(path, sniffing, passes).sniff();
}

std::unique_ptr<RowReader> open_rows(const FileLayout& layout) {
  if (is_stream(layout.path)) {
    throw InputError(
        fmt::format("{}: a pipe can be read only once; save it to a file", layout.name));
  }
  return rows_of(is_array(layout.kind) ? open_unpacked(layout) : open_text(layout), layout,
                 nullptr);
}

}  // namespace descent
