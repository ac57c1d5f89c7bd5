#pragma once

#include <string>
#include <vector>

#include "descent/core/options.hpp"
#include "descent/data/spelling.hpp"

namespace descent {

/// How the training file was read. A model keeps it, to read later tables alike.
struct Reading {
  /// Of every column, ignored ones too.
  std::vector<std::string> names;
  bool has_header = true;
  std::string separator = ",";
  std::vector<std::string> missing;
  Renames rename;
  /// What was given or found; `automatic` where no cell depended on it.
  Decimal decimal = Decimal::automatic;
  DateOrders date_order;

  void declare(Options& options) {
    options.add("names", names, "The training file's columns.");
    options.add("has_header", has_header, "Whether the file named them.");
    options.add("separator", separator, "What parted its cells.");
    options.add("missing", missing, "Markers of a missing cell, besides the usual ones.");
    options.add("rename", rename, "Cells that are read as others.");
    options.add("decimal", decimal, "Its decimal mark.");
    options.add("date_order", date_order, "The order of day and month in its columns.");
  }
};

}  // namespace descent
