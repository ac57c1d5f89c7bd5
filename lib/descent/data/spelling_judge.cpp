#include "descent/data/spelling_judge.hpp"

#include <fmt/format.h>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent {

SpellingJudge::SpellingJudge(const TableLayout& layout, DecimalClues clues, const DateOrders& given,
                             Log& log)
    : layout_(&layout),
      clues_(clues),
      log_(&log),
      evidence_(layout.columns.size()),
      spelling_{CellParser(layout.reading.missing, clues.given),
                std::vector<DateOrder>(layout.columns.size(), given.everywhere)},
      mark_decided_(clues.given != Decimal::automatic) {
  const std::vector<std::string> names = names_of(layout.columns);
  for (const auto& [name, order] : given.columns) {
    const auto place = NameIndex(names).find(name);
    if (!place) {
      throw InputError(fmt::format("data.date_order: the model reads no column {}; {}", quote(name),
                                   suggest(name, names)));
    }
    spelling_.date_orders[*place] = order;
  }
}

void SpellingJudge::witness(const RawRow& row) {
  witness_numbers(row);
  for (std::size_t index = 0; index < evidence_.size(); ++index) {
    if (layout_->columns[index].kind == ColumnKind::date) {
      evidence_[index].add_date(row, index, parse_date(row.text(index)));
    }
  }
}

void SpellingJudge::witness_numbers(const RawRow& row) {
  const CellParser& parser = spelling_.parser;
  for (std::size_t index = 0; index < evidence_.size(); ++index) {
    if (layout_->columns[index].kind == ColumnKind::numeric) {
      evidence_[index].add_number(row, index, row.cell(index, parser), parser.mark());
    }
  }
}

void SpellingJudge::decide() {
  for (std::size_t index = 0; index < evidence_.size(); ++index) {
    const Column& column = layout_->columns[index];
    if (column.kind != ColumnKind::date) {
      // The column is known to hold numbers, however much junk is among them.
      evidence_[index].unreadable = 0;
      continue;
    }
    DateOrder& order = spelling_.date_orders[index];
    if (order == DateOrder::automatic) {
      order = proven_order(evidence_[index]);
    }
    if (order == DateOrder::automatic) {
      order = layout_->reading.date_order.of(column.name);
    }
    evidence_[index] = {};
  }
  if (!mark_decided_) {
    decide_mark();
  }
}

void SpellingJudge::revisit(const RawRow& row) {
  if (mark_decided_) {
    return;
  }
  for (std::size_t index = 0; index < evidence_.size(); ++index) {
    if (row.has_mark(index) && layout_->columns[index].kind == ColumnKind::numeric) {
      witness_numbers(row);
      decide_mark();
      return;
    }
  }
}

void SpellingJudge::decide_mark() {
  const Decimal mark = decide_decimal(evidence_, clues_, layout_->reading, *log_);
  mark_decided_ = mark != Decimal::automatic;
  spelling_.parser = CellParser(layout_->reading.missing, mark);
}

}  // namespace descent
