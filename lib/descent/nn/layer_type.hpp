#pragma once

#include <memory>
#include <string>

#include "descent/core/component.hpp"

namespace descent {

namespace nn {
class Layer;
class Storage;
}  // namespace nn

/// What a LayerType needs to know in order to create a hidden layer.
struct LayerSite {
  /// The layer declares its weights and buffers here.
  nn::Storage& storage;
  /// The prefix for the names of the layer's weights, such as `gated2` for the second layer.
  std::string name;
  std::size_t inputs;
  std::size_t width;
};

/// Holds the type of a hidden layer, by value. A layer of your own replaces the dense matrix
/// product; normalization, activation and dropout still follow it. The type is a struct with a
/// `type`, a `declare`, and
///
///     std::unique_ptr<nn::Layer> make(const LayerSite& site) const;
class LayerType : public Component {
 public:
  /// The built-in layer, which the network makes itself.
  struct Dense {
    static constexpr std::string_view type = "dense";
    void declare(Options&) {}
  };

  LayerType() : LayerType(Dense{}) {}
  LayerType(Dense dense) : Component(std::in_place, dense) {}
  template <Typed T>
    requires requires(const T& layer, const LayerSite& site) { layer.make(site); }
  LayerType(T layer)
      : Component(std::in_place, std::move(layer)),
        make_([](const LayerType& self, const LayerSite& site) -> std::shared_ptr<nn::Layer> {
          return self.held<T>().make(site);
        }) {}

  bool is_dense() const { return make_ == nullptr; }
  std::shared_ptr<nn::Layer> make(const LayerSite& site) const { return make_(*this, site); }

  static Registry<LayerType>& registry();

 private:
  std::shared_ptr<nn::Layer> (*make_)(const LayerType&, const LayerSite&) = nullptr;
};

}  // namespace descent
