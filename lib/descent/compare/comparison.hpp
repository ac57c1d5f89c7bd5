#pragma once

#include "descent/compare/candidates.hpp"
#include "descent/compare/statistics.hpp"

namespace descent {

/// Which candidates belong together, under what name.
struct Grouping {
  std::vector<std::string> names;
  /// For each candidate, an index into the names.
  std::vector<std::size_t> groups;
};

/// By the values of these dotted keys. Without keys each candidate is a group, named by the
/// settings that tell it apart. Throws InputError for a key that no candidate has.
Grouping group_by(const std::vector<Candidate>& candidates, const std::vector<std::string>& keys);

struct ComparedGroup : Estimate {
  std::string name;
  /// How many of its settings have a score.
  std::size_t settings = 0;
  /// The best one's runs, and those of its settings that differ among the candidates.
  std::vector<std::filesystem::path> runs{};
  Value best_settings = Value::map();
  std::string best_label{};
};

struct Comparison {
  std::string metric;
  /// The best first, then those that are tied with it, then the worse; each kind by its mean.
  std::vector<ComparedGroup> groups;
  /// Whether there are enough runs for any test.
  bool is_tested = false;
  /// What the verdicts rest on, in sentences.
  std::string basis;
};

/// Warns of runs that are left out. Throws InputError if the candidates cannot be compared.
Comparison compare(const std::vector<Candidate>& candidates, const Grouping& grouping,
                   const std::string& metric, Log& log);

/// Warns if a group's best setting, or else the best group's, is at the edge of those tried.
void warn_of_edges(const Comparison& comparison, const std::vector<Candidate>& candidates,
                   const Grouping& grouping, Log& log);

/// `validation_loss`, unless the candidates' losses measure different things.
std::string default_metric(const std::vector<Candidate>& candidates);

}  // namespace descent
