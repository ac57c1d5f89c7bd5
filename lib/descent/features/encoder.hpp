#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "descent/features/category_encoding.hpp"
#include "descent/features/date_encoding.hpp"
#include "descent/features/form_encoding.hpp"
#include "descent/features/generated/generated.hpp"
#include "descent/features/number_encoding.hpp"
#include "descent/features/output_encoding.hpp"
#include "descent/features/text_encoding.hpp"
#include "descent/features/weight_encoding.hpp"

namespace descent {

/// Turns a table's cells into a network's inputs and targets, as learnt from the training rows. It
/// finds columns by name, so it works on any table that has them.
class Encoder {
 public:
  static Encoder fit(const RowSet& rows, const DataOptions& options, Log& log,
                     const OutputForm& form = {});

  /// Returns this encoder, extended with the new categories and classes of `fresh`, which was
  /// fitted on other rows of the same inputs. A column gets its new categories only if
  /// `may_grow(old codes, new codes)` is true. The targets keep their scaling if `keeps_targets` is
  /// set and they are the same targets.
  Encoder extended_by(const Encoder& fresh, bool keeps_targets,
                      const std::function<bool(std::size_t, std::size_t)>& may_grow) const;

  /// The knots and scores of quantile scaling go to `quantiles`, and the tables of texts and
  /// generated features to `projections`.
  Value to_value(std::vector<float>& quantiles, std::vector<float>& projections) const;
  /// Throws InputError for anything that `to_value` could not have written.
  static Encoder from_value(const Value& value, std::span<const float> quantiles,
                            std::span<const float> projections);

  RowShape shape() const;
  /// For each of a batch's numbers, the column that it is computed from. A generated feature has
  /// several columns, so its name here is empty.
  std::vector<std::string_view> columns_of_numbers() const;
  const OutputEncoding& output() const { return output_; }
  Task task() const { return output_.task; }
  const std::vector<std::string>& classes() const { return output_.classes; }
  std::vector<std::string> target_names() const { return output_.target_names(); }

  const std::vector<NumberEncoding>& numbers() const { return *numbers_; }
  const std::vector<CategoryEncoding>& categories() const { return categories_; }
  /// In a batch, the inputs of the forms follow the flags for missing numbers.
  const std::vector<FormEncoding>& forms() const { return forms_; }
  /// In a batch, the generated inputs follow those of the forms.
  const GeneratedFeatures& generated() const { return *generated_; }
  std::size_t first_generated_input() const;
  const std::vector<DateEncoding>& dates() const { return dates_; }
  /// Each text column is also one of the last entries of `categories()`.
  const std::vector<TextEncoding>& texts() const { return texts_; }
  /// The numeric columns in which the prediction is monotone.
  const Directions& monotone() const { return monotone_; }
  const WeightEncoding& weights() const { return weights_; }

 private:
  using Numbers = std::vector<NumberEncoding>;

  /// Copies of an encoder share these, because a wide table's quantiles are large.
  std::shared_ptr<const Numbers> numbers_ = std::make_shared<Numbers>();
  std::vector<FormEncoding> forms_;
  std::shared_ptr<const GeneratedFeatures> generated_ = std::make_shared<GeneratedFeatures>();
  std::vector<DateEncoding> dates_;
  std::vector<TextEncoding> texts_;
  std::vector<CategoryEncoding> categories_;
  OutputEncoding output_;
  WeightEncoding weights_;
  Directions monotone_;
};

/// Returns the part of a table's schema that a model keeps. It keeps only the categories that an
/// encoder names, and hides the forms that none names.
Schema schema_for_model(Schema schema, std::span<const Encoder* const> encoders);

}  // namespace descent
