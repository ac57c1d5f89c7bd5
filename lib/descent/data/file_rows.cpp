#include "descent/data/file_rows.hpp"

#include <algorithm>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/pipeline.hpp"

namespace descent {

FileRows::FileRows(TableFile& file, const TableLayout& layout)
    : file_(&file), layout_(&layout), places_(match_columns(layout, file.names(), file.path())) {
  for (std::size_t index = 0; index < places_.size(); ++index) {
    if (!places_[index]) {
      continue;
    }
    const Column& column = layout.columns[index];
    const Link link{index, *places_[index]};
    const bool as_number = file.holds_numbers(link.place) && column.kind == ColumnKind::numeric &&
                           layout.reading.rename.of(column.name).empty();
    (as_number ? numbers_ : texts_).push_back(link);
    if (column.role == Role::target) {
      targets_.push_back(index);
    } else if (column.role == Role::weight) {
      weights_.push_back(index);
    }
  }
}

void FileRows::for_chunks(const CellParser& parser, Sharing sharing,
                          const std::function<void(RawRows&, std::size_t)>& use) {
  // The visits take turns, so more threads would only wait.
  constexpr std::size_t most_lanes = 4;
  std::vector<Chunk> chunks(std::min(sharing.threads, most_lanes), make_chunk(parser));
  std::vector<std::size_t> kept;
  std::size_t rows_before = 0;
  const auto hand_over = [&](std::size_t lane) {
    RawRows& rows = chunks[lane].rows;
    const std::size_t all = rows.size();
    kept.clear();
    visit(chunks[lane], parser, [&](const RawRow& row) { kept.push_back(row.index()); });
    rows.keep(kept);
    use(rows, std::exchange(rows_before, rows_before + all));
  };
  run_pipeline(chunks.size(),
               [&](std::size_t lane) { return fetch(chunks[lane], sharing.chunk_bytes); },
               {{Stage::Order::at_once, [&](std::size_t lane) { parse(chunks[lane]); }},
                {Stage::Order::in_turn, hand_over}});
}

FileRows::Chunk FileRows::make_chunk(const CellParser& parser) const {
  return {RawRows(*layout_, parser, [this](RowLines lines, std::size_t column) {
    return file_->where(*places_[column], lines);
  })};
}

bool FileRows::fetch(Chunk& chunk, std::size_t bytes) {
  chunk.rows.clear();
  chunk.carried.clear();
  chunk.copies.clear();
  chunk.empty_above = 0;
  chunk.empty_below = 0;
  if (file_->pieces() != nullptr) {
    return file_->pieces()->cut(chunk.piece, bytes);
  }
  try {
    copy_rows(chunk, bytes);
  } catch (const InputError&) {
    chunk.failure = std::current_exception();
    ended_ = true;
  }
  return chunk.rows.size() > 0 || chunk.failure;
}

template <class TextAt>
void FileRows::add_row(Chunk& chunk, const Record& record, const TextAt& text_at) const {
  chunk.rows.add_row({record.line, record.label_line});
  for (const auto [column, place] : texts_) {
    chunk.rows.set_text(column, text_at(place));
  }
  for (const std::size_t place : carried_) {
    chunk.carried.push_back(text_at(place));
  }
  chunk.empty_above += record.empty_above;
}

void FileRows::copy_rows(Chunk& chunk, std::size_t bytes) {
  std::size_t taken = 0;
  const auto copy_of = [&](std::size_t place) -> std::string_view {
    const std::string& copy = chunk.copies.emplace_back(file_->cell(place));
    taken += copy.size();
    return copy;
  };
  for (; taken < bytes && !ended_; taken += places_.size() * sizeof(double)) {
    ended_ = !file_->next();
    if (!ended_) {
      add_row(chunk, file_->record(), copy_of);
      for (const auto [column, place] : numbers_) {
        chunk.rows.set_number(column, file_->number(place));
      }
    }
  }
}

void FileRows::parse(Chunk& chunk) const {
  if (file_->pieces() != nullptr) {
    split_cells(chunk);
  }
  chunk.rows.classify();
}

void FileRows::split_cells(Chunk& chunk) const {
  const std::unique_ptr<RowReader> reader = file_->pieces()->rows_of(chunk.piece);
  Record record;
  try {
    while (reader->next(record)) {
      add_row(chunk, record, [&](std::size_t place) { return record.cells[place]; });
    }
    chunk.empty_below = record.empty_above;
  } catch (const InputError&) {
    chunk.failure = std::current_exception();
  }
}

void FileRows::visit(Chunk& chunk, const CellParser& parser, const Visit& each) {
  for (std::size_t index = 0; index < chunk.rows.size(); ++index) {
    const RawRow row = chunk.rows[index];
    const auto is_missing = [&](std::size_t column) {
      return row.cell(column, parser).kind == Cell::Kind::missing;
    };
    if (std::ranges::any_of(targets_, is_missing)) {
      ++dropped_;
      continue;
    }
    if (const auto weight = std::ranges::find_if(weights_, is_missing); weight != weights_.end()) {
      row.refuse(*weight, "is no weight; give each row a number of 0 or more");
    }
    each(row);
  }
  if (chunk.failure) {
    std::rethrow_exception(std::exchange(chunk.failure, nullptr));
  }
  if (chunk.rows.size() > 0) {
    empty_above_ += std::exchange(empty_below_, 0) + chunk.empty_above;
  }
  empty_below_ += chunk.empty_below;
}

}  // namespace descent
