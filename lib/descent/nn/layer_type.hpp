#pragma once

#include <memory>
#include <string>

#include "descent/core/component.hpp"

namespace descent {

namespace nn {
class Layer;
class Storage;
}  // namespace nn

/// What a hidden layer is to be made for.
struct LayerSite {
  /// The layer describes its weights and buffers to this.
  nn::Storage& storage;
  /// Its weights' names begin with this, such as `gated2` for the second layer.
  std::string name;
  std::size_t inputs;
  std::size_t width;
};

/// The kind of a hidden layer, by value. It takes the place of the dense product, and the layer's
/// norms, activation and dropout follow it. It holds a struct with a `type`, a `declare`, and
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
