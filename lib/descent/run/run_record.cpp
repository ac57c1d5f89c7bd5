#include "descent/run/run_record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "descent/config/yaml.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/files.hpp"
#include "descent/formats/json.hpp"
#include "descent/model/metrics/metrics.hpp"
#include "descent/model/model_file.hpp"

namespace descent {
namespace {

/// Returns whether the line has a number or nothing for each column.
bool append_curve_row(Curves& curves, std::string_view line) {
  const std::vector<std::string> cells = split(trim(line), ',');
  if (cells.size() != curves.columns.size()) {
    return false;
  }
  for (std::size_t col = 0; col < cells.size(); ++col) {
    double number = std::numeric_limits<double>::quiet_NaN();
    const char* end = cells[col].data() + cells[col].size();
    if (std::from_chars(cells[col].data(), end, number).ptr != end) {
      return false;
    }
    curves.columns[col].push_back(number);
  }
  return true;
}

}  // namespace

Value read_saved_config(const std::filesystem::path& file) {
  Problems problems;
  Value config =
      parse_yaml(read_file(file), std::make_shared<Source>(Source{file.string(), {}}), problems);
  problems.throw_if_any();
  return config;
}

Curves Curves::read(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / "metrics.csv";
  const std::string content = std::filesystem::exists(file) ? read_file(file) : "";
  std::string_view rest = content;
  Curves curves;
  for (std::size_t number = 1; rest.find('\n') != std::string_view::npos; ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(line.size() + 1);
    if (number == 1) {
      curves.names = split(trim(line), ',');
      curves.columns.resize(curves.names.size());
    } else if (!append_curve_row(curves, line)) {
      throw InputError(fmt::format(
          "{}:{}: expected {} numbers, as a run writes them; restore the file, or remove this line",
          file.string(), number, curves.names.size()));
    }
  }
  return curves;
}

Curves Curves::of(const std::vector<EpochRow>& history) {
  Curves curves;
  for (const EpochRow& row : history) {
    Metrics all{{"epoch", static_cast<double>(row.epoch)}, {"learning_rate", row.learning_rate}};
    all.insert(all.end(), row.metrics.begin(), row.metrics.end());
    curves.names.resize(all.size());
    curves.columns.resize(all.size());
    for (std::size_t col = 0; col < all.size(); ++col) {
      curves.names[col] = all[col].name;
      curves.columns[col].push_back(all[col].value);
    }
  }
  return curves;
}

std::pair<Curves, Curves> Curves::read_repeats(const std::vector<std::filesystem::path>& folders) {
  std::vector<Curves> all;
  std::ranges::transform(folders, std::back_inserter(all), read);
  const auto epochs_of = [](const Curves& one) {
    return one.columns.empty() ? 0 : one.columns[0].size();
  };
  std::erase_if(all, [&](const Curves& one) { return epochs_of(one) == 0; });
  Curves mean = all.empty() ? Curves() : std::ranges::max(all, {}, epochs_of);
  Curves spread = mean;
  for (std::size_t epoch = 0; epoch < epochs_of(mean); ++epoch) {
    std::vector<Metrics> rows(all.size());
    for (std::size_t run = 0; run < all.size(); ++run) {
      for (std::size_t col = 0; col < all[run].names.size(); ++col) {
        rows[run].push_back(
            {all[run].names[col], all[run].columns[col][std::min(epoch, epochs_of(all[run]) - 1)]});
      }
    }
    const Metrics means = mean_of(rows);
    const Metrics spreads = spread_of(rows);
    for (std::size_t col = 0; col < mean.names.size(); ++col) {
      mean.columns[col][epoch] = value_of(means, mean.names[col]);
      spread.columns[col][epoch] = all.size() > 1 ? value_of(spreads, mean.names[col]) : 0;
    }
  }
  return {mean, spread};
}

std::vector<double> Curves::operator[](std::string_view name) const {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    return {};
  }
  const std::vector<double>& column = columns[found - names.begin()];
  const bool has_number =
      std::ranges::any_of(column, [](double cell) { return std::isfinite(cell); });
  return has_number ? column : std::vector<double>();
}

std::vector<std::string> Curves::scores() const {
  // The others repeat these, or hang on a threshold that is chosen only after training.
  constexpr std::array shown{"accuracy", "macro_f1", "roc_auc", "average_precision", "rmse",
                             "mae",      "r2",       "pinball", "deviance"};
  std::vector<std::string> found;
  for (const std::string& name : names) {
    const MetricRegistry::Entry* entry = Metric::registry().find(name);
    if (name.starts_with("validation_") && entry != nullptr &&
        (entry->make_sum != nullptr ||
         std::ranges::any_of(shown, [&](const char* end) { return name.ends_with(end); }))) {
      found.push_back(name);
    }
  }
  return found;
}

RunRecord RunRecord::read(const std::filesystem::path& folder) {
  if (!std::filesystem::exists(folder / "metrics.csv")) {
    throw InputError(fmt::format(
        "{}: this is no run folder, as it has no metrics.csv; name a folder that training wrote",
        folder.string()));
  }
  return {.name = folder_title(folder),
          .folder = folder,
          .config = read_saved_config(folder / "config.yaml"),
          .curves = Curves::read(folder),
          .summary = read_json_if_present(folder / "summary.json"),
          .diagnostics = read_json_if_present(folder / diagnostics_file_name)};
}

std::string RunRecord::status() const {
  return summary.is_null() ? "unfinished" : summary.at("status").text();
}

std::int64_t RunRecord::best_epoch() const {
  const Value* epoch = summary.find("best_epoch");
  return epoch == nullptr || epoch->is_null() ? 0 : epoch->integer();
}

Value read_json_if_present(const std::filesystem::path& file) {
  if (std::error_code absent; !std::filesystem::exists(file, absent)) {
    return {};
  }
  try {
    return parse_json(read_file(file));
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{}: {}; restore the file, or remove it", file.string(), error.what()));
  }
}

Value without_folders(Value tree) {
  if (tree.is_map()) {
    for (Value::Entry& entry : tree.entries()) {
      entry.value = without_folders(std::move(entry.value));
    }
  } else if (tree.is_list()) {
    std::ranges::transform(tree.items(), tree.items().begin(), without_folders);
  } else if (tree.is_text() && tree.text().size() > 1 && tree.text().front() == '/') {
    const std::filesystem::path path = tree.text();
    const std::string name = folder_title(path);
    return name == model_file_name ? folder_title(path.parent_path()) + '/' + name : name;
  } else if (tree.is_text()) {
    std::vector<std::string> words = split(tree.text(), ' ');
    for (std::string& word : words) {
      word.erase(0, word.size() > 1 && word.front() == '/' ? word.rfind('/') + 1 : 0);
    }
    return join(words, " ");
  }
  return tree;
}

std::string folder_title(const std::filesystem::path& folder) {
  return (std::filesystem::absolute(folder) / "")
      .lexically_normal()
      .parent_path()
      .filename()
      .string();
}

}  // namespace descent
