#include "descent/train/warm_start/new_categories.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace descent {
namespace {

/// For each new row or column, the old one that it copies, or `unseen_category`.
using Sources = std::vector<std::int32_t>;

Sources old_codes(const CategoryEncoding& before, const CategoryEncoding& after) {
  Sources codes = before.codes_for(after.categories);
  const std::int32_t of_rare =
      before.has_pool ? static_cast<std::int32_t>(before.codes() - 1) : unseen_category;
  codes.pop_back();
  if (after.missing) {
    codes.push_back(before.missing_code());
  }
  if (after.has_pool) {
    codes.push_back(of_rare);
  }
  return codes;
}

/// The codes of the embedded or of the one-hot columns, numbered one column after the other.
struct CodeSources {
  Sources sources;
  std::size_t old_count = 0;
};

CodeSources code_sources(const Model::Network& network, const Encoder& extended, bool embedded) {
  CodeSources all;
  for (std::size_t column = 0; column < extended.categories().size(); ++column) {
    const CategoryEncoding& before = network.encoder.categories()[column];
    if (network.architecture.embeds(before.codes()) != embedded) {
      continue;
    }
    for (const std::int32_t code : old_codes(before, extended.categories()[column])) {
      all.sources.push_back(
          code == unseen_category ? code : static_cast<std::int32_t>(all.old_count) + code);
    }
    all.old_count += before.codes();
  }
  return all;
}

/// A row without a source is `fallback`, or zeros.
Tensor gather_rows(const Tensor& old, const Sources& sources,
                   std::span<const float> fallback = {}) {
  Shape shape = old.shape();
  const std::size_t width = old.size() / std::exchange(shape.front(), sources.size());
  Tensor rows = Tensor::zeros(shape);
  for (std::size_t row = 0; row < sources.size(); ++row) {
    std::ranges::copy(sources[row] == unseen_category
                          ? fallback
                          : old.values().subspan(sources[row] * width, width),
                      rows.data() + row * width);
  }
  return rows;
}

/// The one-hot inputs are a first layer's last columns.
Tensor gather_last_columns(const Tensor& old, const CodeSources& codes) {
  const std::size_t kept = old.cols() - codes.old_count;
  Tensor wider = Tensor::zeros({old.rows(), kept + codes.sources.size()});
  for (std::size_t row = 0; row < old.rows(); ++row) {
    std::copy_n(&old(row, 0), kept, &wider(row, 0));
    for (std::size_t code = 0; code < codes.sources.size(); ++code) {
      const std::int32_t source = codes.sources[code];
      wider(row, kept + code) = source == unseen_category ? 0 : old(row, kept + source);
    }
  }
  return wider;
}

std::vector<float> mean_row(const Tensor& rows, float shift) {
  const std::size_t count = rows.shape().front();
  std::vector<float> mean(rows.size() / count, shift);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    mean[i % mean.size()] += rows.values()[i] / static_cast<float>(count);
  }
  return mean;
}

}  // namespace

Variables variables_for(const Model::Network& network, const Encoder& extended) {
  Sources classes = places_among(extended.classes(), network.encoder.classes());
  classes.pop_back();
  const bool keeps_classes =
      std::ranges::count(classes, unseen_category) + std::ssize(network.encoder.classes()) ==
          std::ssize(classes) &&
      !network.encoder.classes().empty();
  Variables variables = network.variables;
  for (Variable& variable : variables) {
    Tensor& value = variable.value;
    if (variable.name == "category_embedding.weight") {
      value = gather_rows(value, code_sources(network, extended, true).sources);
    }
    if (variable.name ==
        (network.architecture.hidden.empty() ? "output.weight" : "dense1.weight")) {
      value = gather_last_columns(value, code_sources(network, extended, false));
    }
    // A new class's logit is the mean of the others', which is at most the largest, less log 100.
    if (keeps_classes && variable.name.starts_with("output.")) {
      value = gather_rows(value, classes,
                          mean_row(value, variable.name == "output.bias" ? -std::log(100.0F) : 0));
    }
  }
  return variables;
}

}  // namespace descent
