#include "descent/table/file_chunks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/table/name_index.hpp"

namespace descent {
namespace {

void report_absent(const std::vector<std::string>& absent, const std::vector<std::string>& spare,
                   const std::string& origin) {
  constexpr std::size_t max_shown = 10;
  Problems problems;
  for (std::size_t item = 0; item < absent.size() && item < max_shown; ++item) {
    problems.add(
        {}, origin,
        fmt::format("the column {} of the training file is missing; {}", quote(absent[item]),
                    spare.empty() ? "add it" : suggest(absent[item], spare)));
  }
  if (absent.size() > max_shown) {
    problems.add({}, origin, fmt::format("{} more are missing", absent.size() - max_shown));
  }
  problems.throw_if_any();
}

std::vector<DialectVotes> votes_of(ParsedChunk chunk, const Schema& schema) {
  chunk.parse();
  std::vector<DialectVotes> votes(schema.columns.size());
  for (std::size_t index = 0; index < votes.size(); ++index) {
    votes[index] = chunk.column(index).votes;
  }
  return votes;
}

void warn_of_other_dialect(const TableFile& file, const Schema& schema, const Dialect& dialect,
                           std::span<const DialectVotes> votes) {
  const auto is_ambiguous = [](const DialectVotes& column) { return column.marks.both > 0; };
  if (file.layout().kind == FileKind::csv && schema.decimal != Decimal::automatic &&
      dialect.decimal != Decimal::automatic && dialect.decimal != schema.decimal &&
      std::ranges::any_of(votes, is_ambiguous)) {
    file.warn(fmt::format(
        "numbers that fit either mark are read with a decimal {}, though training's had a {} "
        "(data.decimal overrides this)",
        name_of(dialect.decimal), name_of(schema.decimal)));
  }
  for (std::size_t index = 0; index < votes.size(); ++index) {
    const Column& column = schema.columns[index];
    if (column.date.order != DateOrder::automatic &&
        dialect.date_orders[index] != column.date.order) {
      file.warn(fmt::format(
          "column {}: its dates are read {}, though training's were {} (data.date_order overrides "
          "this)",
          quote(column.name), name_of(dialect.date_orders[index]), name_of(column.date.order)));
    }
  }
}

}  // namespace

ColumnPlaces match_columns(const Schema& schema, const std::vector<std::string>& names,
                           const std::string& origin, bool needs_all) {
  const bool is_same = names == schema.layout.names;
  const NameIndex offered(is_same ? std::vector<std::string>() : names);
  const NameIndex trained(is_same ? std::vector<std::string>() : schema.layout.names);
  ColumnPlaces places;
  std::vector<std::string> absent;
  for (const Column& column : schema.columns) {
    std::optional<std::size_t> place = is_same ? places.size() : offered.find(column.name);
    // Where training had both `a` and `A`, neither stands in for the other.
    if (column.kind == ColumnKind::ignored ||
        (place && names[*place] != column.name && trained.has_exactly(names[*place]))) {
      place.reset();
    }
    const bool is_needed = needs_all || column.role == Role::input || column.role == Role::target;
    if (!place && is_needed && column.kind != ColumnKind::ignored) {
      absent.push_back(column.name);
    }
    places.push_back(place);
  }
  if (!absent.empty()) {
    std::vector<std::string> spare = names;
    std::erase_if(spare, [&](const std::string& name) { return trained.find(name).has_value(); });
    report_absent(absent, spare, origin);
  }
  return places;
}

Dialect dialect_of(ParsedChunk chunk, const Schema& schema, VotedFile file) {
  return choose_dialect(votes_of(std::move(chunk), schema), schema, file);
}

VotedFile voted_file(const FileLayout& layout, bool is_whole) {
  return {layout.delimited.separator, is_whole, layout.kind == FileKind::csv, layout.width > 1};
}

Dialect dialect_of(const TableFile& file, const Schema& schema) {
  const FileLayout& layout = file.layout();
  const std::vector<DialectVotes> votes = votes_of(
      {schema, Decimal::point, file.sample(), match_columns(schema, file.names(), layout.name)},
      schema);
  Dialect dialect = choose_dialect(votes, schema, voted_file(layout, layout.sample_is_whole));
  warn_of_other_dialect(file, schema, dialect, votes);
  return dialect;
}

void for_chunks(TableFile& file, const Schema& schema, Decimal mark, Parallelism parallelism,
                const std::vector<ChunkStage>& stages) {
  const auto where = [&](std::size_t place, RowLines lines) { return file.where(place, lines); };
  const ColumnPlaces places = match_columns(schema, file.names(), file.layout().name);
  for (const std::optional<std::size_t>& place : places) {
    place ? file.ask_for(*place) : void();
  }
  std::deque<ParsedChunk> chunks(parallelism.threads,
                                 {schema, mark, file.make_chunk(), places, where});
  const auto parse = [&](std::size_t lane) {
    file.split(chunks[lane].source());
    chunks[lane].parse();
  };
  std::vector<Stage> all{{Stage::Order::at_once, parse}};
  for (const ChunkStage& stage : stages) {
    all.push_back({stage.order, [&](std::size_t lane) { stage.work(chunks[lane], lane); }});
  }
  file.rewind();
  run_pipeline(
      chunks.size(),
      [&](std::size_t lane) { return file.fetch(chunks[lane].source(), parallelism.chunk_bytes); },
      all);
  file.close();
}

}  // namespace descent
