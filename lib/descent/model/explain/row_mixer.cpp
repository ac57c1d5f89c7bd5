#include "descent/model/explain/row_mixer.hpp"

#include <algorithm>
#include <map>

#include "descent/core/denormals.hpp"
#include "descent/features/batcher.hpp"
#include "descent/kernels/vectorised.hpp"
#include "descent/nn/network.hpp"
#include "descent/table/split/row_set.hpp"

namespace descent {

/// Where the inputs that are made from one column lie.
struct ColumnInputs {
  /// Places among a batch's numbers.
  std::vector<std::size_t> numbers{};
  /// The place among a batch's codes, if it has one.
  std::optional<std::size_t> category{};
  bool is_embedded = false;
  /// The first of that category's inputs to the first dense layer.
  std::size_t first_category_input = 0;
  /// Whether a generated feature is computed from it.
  bool is_source = false;
};

namespace {

void copy_rows(ConstMatrix from, std::span<float> to) {
  for (std::size_t row = 0; row < from.rows; ++row) {
    std::ranges::copy(from.row(row), to.subspan(row * from.cols).begin());
  }
}

void add_multiple(std::span<float> sums, float factor, const float* weights) {
  DESCENT_INDEPENDENT
  for (std::size_t i = 0; i < sums.size(); ++i) {
    sums[i] += factor * weights[i];
  }
}

}  // namespace

/// One network of a RowMixer.
class MixedNetwork final : public BoundNetwork {
 public:
  MixedNetwork(const Model::Network& network, const Table& table, std::size_t max_pairs)
      : batcher_(table, network.encoder),
        own_(network.encoder.shape(), max_pairs),
        donors_(network.encoder.shape(), max_pairs),
        spare_(network.encoder.shape(), max_pairs),
        network_(network.architecture, network.encoder.shape()),
        max_pairs_(max_pairs),
        heads_(network_.heads()) {
    network_.bind(network.variables, max_pairs, Network::Use::inference);
    // This pass derives from the weights what all later ones use.
    network_.forward({.batch = own_.first(1)});
    embedded_width_ = network_.embed(pass_of(own_.first(1))).cols;
    locate_inputs(network, table);
    transpose_weights();
  }

  void start(std::size_t pairs) {
    const Batch own = own_.first(pairs);
    const Batch donors = donors_.first(pairs);
    batcher_.fill(consecutive_rows(0, pairs), own);
    batcher_.fill(consecutive_rows(max_pairs_, pairs), donors);
    for (std::size_t index = 0; index < heads_.size(); ++index) {
      Head& head = heads_[index];
      network_.use_head(index);
      head.differences.resize(pairs * embedded_width_);
      copy_rows(network_.embed(pass_of(donors)), head.differences);
      const Matrix embedded = network_.embed(pass_of(own));
      for (std::size_t pair = 0; pair < pairs; ++pair) {
        add_multiple(differences_of(head, pair), -1, embedded.row(pair).data());
      }
      head.sums.resize(pairs * units_);
      copy_rows(network_.first_dense().sum(embedded, pass_of(own)), head.sums);
      head.first_sums = head.sums;
    }
  }

  /// The table's rows have exchanged their cells already.
  void exchange(std::span<const std::uint32_t> columns) {
    Rows stale;
    kernels::vectorised([&] {
      for (std::uint32_t pair = 0; pair < columns.size(); ++pair) {
        exchange_inputs(pair, columns_[columns[pair]]);
        stale.insert(stale.end(), columns_[columns[pair]].is_source ? 1 : 0, pair);
      }
    });
    if (!stale.empty()) {
      encode_again(stale);
    }
  }

  void restore_sums() {
    for (Head& head : heads_) {
      head.sums = head.first_sums;
    }
  }

  Matrix forward(const Part& rows, std::size_t head) override {
    network_.use_head(head);
    return network_.forward_from({heads_[head].sums.data(), rows.count, units_, units_},
                                 pass_of(batch(rows)));
  }

  Batch batch(const Part& rows) const override { return own_.first(rows.count); }

 private:
  struct Head {
    /// For each pair: the donor's inputs to the first dense layer, less the row's own.
    std::vector<float> differences;
    /// For each pair, the sums of that layer: now, and at the start.
    std::vector<float> sums;
    std::vector<float> first_sums;
  };

  static nn::Pass pass_of(const Batch& batch) { return {.batch = batch, .repeats_weights = true}; }

  std::span<float> differences_of(Head& head, std::size_t pair) const {
    return std::span(head.differences).subspan(pair * embedded_width_, embedded_width_);
  }

  std::span<float> sums_of(Head& head, std::size_t pair) const {
    return std::span(head.sums).subspan(pair * units_, units_);
  }

  /// The first dense layer takes the numbers' vectors, then the embedded categories, and then the
  /// one-hot ones.
  void locate_inputs(const Model::Network& network, const Table& table) {
    const Encoder& encoder = network.encoder;
    std::map<std::string_view, ColumnInputs> by_name;
    const std::vector<std::string_view> owners = encoder.columns_of_numbers();
    for (std::size_t number = 0; number < owners.size(); ++number) {
      by_name[owners[number]].numbers.push_back(number);
    }
    const Architecture& architecture = network.architecture;
    category_width_ = architecture.category_embedding.value_or(CategoryEmbedding()).width;
    const auto embeds = [&](const CategoryEncoding& one) {
      return architecture.embeds(one.codes());
    };
    std::size_t next_embedded =
        embedded_width_ - category_width_ * std::ranges::count_if(encoder.categories(), embeds);
    std::size_t next_one_hot = embedded_width_;
    number_width_ = next_embedded / std::max<std::size_t>(owners.size(), 1);
    for (std::size_t place = 0; const CategoryEncoding& category : encoder.categories()) {
      ColumnInputs& inputs = by_name[category.name];
      inputs.category = place++;
      inputs.is_embedded = embeds(category);
      std::size_t& next = inputs.is_embedded ? next_embedded : next_one_hot;
      inputs.first_category_input = next;
      next += inputs.is_embedded ? category_width_ : category.codes();
    }
    for (const ArithmeticFeature& feature : encoder.generated().arithmetic) {
      by_name[feature.left].is_source = by_name[feature.right].is_source = true;
    }
    for (const CategoryEncoding& source : encoder.generated().sources) {
      by_name[source.name].is_source = true;
    }
    for (const Column* column : table.inputs()) {
      columns_.push_back(by_name[column->name]);
    }
  }

  void transpose_weights() {
    const ConstMatrix weights = network_.first_dense().weights();
    units_ = weights.rows;
    weights_.resize(weights.rows * weights.cols);
    for (std::size_t unit = 0; unit < units_; ++unit) {
      for (std::size_t input = 0; input < weights.cols; ++input) {
        weights_[input * units_ + unit] = weights(unit, input);
      }
    }
  }

  void exchange_inputs(std::size_t pair, const ColumnInputs& inputs) {
    const Batch own = own_.first(max_pairs_);
    const Batch donors = donors_.first(max_pairs_);
    for (const std::size_t number : inputs.numbers) {
      std::swap(own.numbers(pair, number), donors.numbers(pair, number));
      apply_differences(pair, number * number_width_, number_width_);
    }
    if (!inputs.category) {
      return;
    }
    std::int32_t& before = donors.codes(pair, *inputs.category);
    std::int32_t& now = own.codes(pair, *inputs.category);
    std::swap(before, now);
    if (inputs.is_embedded) {
      apply_differences(pair, inputs.first_category_input, category_width_);
    } else if (before != now) {
      add_code(pair, inputs.first_category_input, before, -1);
      add_code(pair, inputs.first_category_input, now, 1);
    }
  }

  void apply_differences(std::size_t pair, std::size_t first_input, std::size_t count) {
    for (Head& head : heads_) {
      for (std::size_t input = first_input; input < first_input + count; ++input) {
        float& difference = differences_of(head, pair)[input];
        add_multiple(sums_of(head, pair), difference, &weights_[input * units_]);
        difference = -difference;
      }
    }
  }

  void add_code(std::size_t pair, std::size_t first_input, std::int32_t code, float sign) {
    for (std::size_t head = 0; head < heads_.size() && code != unseen_category; ++head) {
      add_multiple(sums_of(heads_[head], pair), sign, &weights_[(first_input + code) * units_]);
    }
  }

  /// A generated feature depends on several columns, so these pairs' sums are taken anew. Only a
  /// bounded number of columns have such a feature.
  void encode_again(const Rows& pairs) {
    const Batch fresh = spare_.first(pairs.size());
    batcher_.fill(pairs, fresh);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      std::ranges::copy(fresh.numbers.row(i), own_.first(max_pairs_).numbers.row(pairs[i]).begin());
    }
    for (std::size_t head = 0; head < heads_.size(); ++head) {
      network_.use_head(head);
      const Matrix sums =
          network_.first_dense().sum(network_.embed(pass_of(fresh)), pass_of(fresh));
      for (std::size_t i = 0; i < pairs.size(); ++i) {
        std::ranges::copy(sums.row(i), sums_of(heads_[head], pairs[i]).begin());
      }
    }
  }

  Batcher batcher_;
  BatchBuffer own_;
  BatchBuffer donors_;
  BatchBuffer spare_;
  Network network_;
  std::size_t max_pairs_;
  std::vector<Head> heads_;
  std::vector<ColumnInputs> columns_;
  /// Of the first dense layer: [inputs, units].
  std::vector<float> weights_;
  std::size_t units_ = 0;
  std::size_t embedded_width_ = 0;
  std::size_t number_width_ = 1;
  std::size_t category_width_ = 0;
};

RowMixer::RowMixer(const Model& model, const Table& like)
    : max_pairs_(BatchPredictor::batch_rows_for(model)),
      rows_(like, 2 * max_pairs_),
      inputs_(rows_.table().inputs()) {
  predictor_.emplace(model, rows_.table(), [&](const Model::Network& network, std::size_t pairs) {
    auto mixed = std::make_unique<MixedNetwork>(network, rows_.table(), pairs);
    networks_.push_back(mixed.get());
    return mixed;
  });
}

void RowMixer::set_pair(std::size_t pair, const Table& table, std::size_t row, const Table& donors,
                        std::size_t donor) {
  rows_.set_row(pair, table, row);
  rows_.set_row(max_pairs_ + pair, donors, donor);
}

void RowMixer::start(std::size_t pairs) {
  const FlushDenormals flush;
  pairs_ = consecutive_rows(0, pairs);
  for (MixedNetwork* network : networks_) {
    network->start(pairs);
  }
}

void RowMixer::exchange(std::span<const std::uint32_t> columns) {
  const FlushDenormals flush;
  for (const std::uint32_t pair : pairs_) {
    const Column& column = *inputs_[columns[pair]];
    std::ranges::swap_ranges(rows_.row(pair).subspan(column.slot, column.width()),
                             rows_.row(max_pairs_ + pair).subspan(column.slot));
  }
  for (MixedNetwork* network : networks_) {
    network->exchange(columns.first(pairs_.size()));
  }
}

void RowMixer::undo(std::span<const std::uint32_t> columns) {
  exchange(columns);
  std::ranges::for_each(networks_, &MixedNetwork::restore_sums);
}

PredictedBatch RowMixer::predict() {
  const FlushDenormals flush;
  return predictor_->predict({pairs_, 0, pairs_.size()});
}

}  // namespace descent
