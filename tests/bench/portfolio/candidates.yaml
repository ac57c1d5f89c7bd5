# The members that `./bootstrap portfolio` chooses from. Each is merged over the presets' own settings.
# A value such as "2 epochs" is twice a size that follows the table.
- {}
# The members of an earlier, hand-made recipe.
- {model: {hidden: [64], layer_norm: false}, regularizer: {type: l1, coefficient: 0.005 noise}}
- {model: {hidden: [64, 64, 64]}, optimizer: {weight_decay: 1}, data: {text_components: 0}}
- {model: {hidden: []}, optimizer: {learning_rate: 0.02}, regularizer: {type: l1, coefficient: 0.02 noise}}
- {model: {hidden: [256, 256], residual: false, dropout: 0.3}, optimizer: {learning_rate: 0.005}}
# Those of 32 further ideas that did best on twelve of the tables.
- {data: {generate: {}}}
- {data: {generate: {}}, model: {hidden: [64], layer_norm: false}, regularizer: {type: l1, coefficient: 0.005 noise}}
- {data: {generate: {}}, model: {hidden: [], category_embedding: none}, optimizer: {learning_rate: 0.02}, regularizer: {type: l1, coefficient: 0.02 noise}}
- {data: {generate: {}}, model: {hidden: [0.5 units, 0.5 units, 0.5 units], dropout: 0.15}, optimizer: {type: muon, learning_rate: 0.02, weight_decay: 0.2, match_adamw: true}, train: {batch_size: 2 batch}}
- {data: {generate: {}}, model: {hidden: [1 units, 1 units], heads: 4}, train: {batch_size: 2 batch}}
- {data: {generate: {}}, model: {hidden: [1 units, 1 units], number_embedding: {type: periodic, sigma: 3, width: 1 width}, dropout: 0.2}, regularizer: {type: l1, coefficient: 0.002 noise}}
- {data: {generate: {}}, model: {hidden: [64, 64], dropout: 0}, optimizer: {learning_rate: 0.02, weight_decay: 0.03}, regularizer: {type: l1, coefficient: 0.01 noise}, train: {batch_size: 2 batch, early_stopping: {patience: 4 patience}}}
- {data: {normalize: robust}, model: {hidden: [1 units, 1 units], number_embedding: {type: periodic, sigma: 5, width: 1 width}, dropout: 0.2}}
- {data: {normalize: robust}, model: {hidden: [1 units, 1 units], number_embedding: {type: periodic, sigma: 15, frequencies: 32, width: 1 width}, dropout: 0.2}, optimizer: {weight_decay: 0.5}}
- {model: {hidden: [0.5 units, 0.5 units, 0.5 units], number_embedding: {type: periodic, sigma: 3, width: 1 width}}, optimizer: {type: muon, learning_rate: 0.01, weight_decay: 0.1, match_adamw: true}, train: {batch_size: 2 batch}}
- {model: {number_embedding: {type: periodic, sigma: 1, width: 1 width}, dropout: 0}, params: [], train: {epochs: 2 epochs, early_stopping: {patience: 4 patience}}}
- {model: {number_embedding: {type: piecewise_linear, bins: 0.1 bins}, dropout: 0.3}, optimizer: {weight_decay: 0.5}}
- {model: {hidden: [1 units, 1 units], category_embedding: none}, regularizer: {type: l1, coefficient: 0.002 noise}, data: {max_categories: 1000, text_components: 24}}
- {model: {heads: 8, dropout: 0.05}, train: {epochs: 2 epochs, early_stopping: {patience: 2 patience}}}
# Those of 55 variations, drawn or made by hand, that did best on fourteen of the tables.
- {data: {generate: {}}, model: {hidden: [0.5 units, 0.5 units, 0.5 units], dropout: 0.15, layer_norm: true, activation: silu}, optimizer: {type: muon, learning_rate: 0.03, weight_decay: 0.2, match_adamw: true}, train: {batch_size: 2 batch}}
- {data: {generate: {}}, model: {hidden: [0.5 units, 0.5 units], activation: silu, dropout: 0.15}, optimizer: {type: muon, learning_rate: 0.03, weight_decay: 0.2, match_adamw: true}, train: {batch_size: 2 batch, epochs: 0.5 epochs}}
- {model: {hidden: [0.5 units], number_embedding: {type: periodic, sigma: 3, width: 1 width}}, optimizer: {type: muon, learning_rate: 0.01, weight_decay: 0.1, match_adamw: true}, train: {batch_size: 2 batch, epochs: 0.5 epochs}}
- {model: {hidden: [64], layer_norm: false}, regularizer: {type: l1, coefficient: 0.005 noise}, data: {normalize: standard}, optimizer: {learning_rate: 0.03, weight_decay: 0.6}}
- {data: {normalize: standard}, model: {hidden: [0.5 units, 0.5 units, 0.5 units], activation: silu, dropout: 0.15, number_embedding: none}, optimizer: {type: muon, learning_rate: 0.03, weight_decay: 0.2, match_adamw: true}, train: {batch_size: 2 batch}}
- {model: {hidden: [0.25 units]}, optimizer: {weight_decay: 1, learning_rate: 0.03}, data: {text_components: 24}}
- {model: {hidden: [0.5 units, 0.5 units], activation: silu, dropout: 0.15, number_embedding: {type: piecewise_linear, bins: 4 bins}}, optimizer: {type: muon, learning_rate: 0.03, weight_decay: 0.2, match_adamw: true}, train: {batch_size: 2 batch}, params: []}
- {model: {hidden: [1 units, 1 units], category_embedding: none, layer_norm: true, residual: true, dropout: 0.35}, regularizer: {type: l1, coefficient: 0.002 noise}, data: {max_categories: 1000, text_components: 24}}
- {data: {generate: {}}, model: {hidden: [0.25 units, 0.25 units, 0.25 units], activation: silu, dropout: 0.05}, optimizer: {type: muon, learning_rate: 0.03, weight_decay: 0.2, match_adamw: true}}
- {data: {max_categories: 1000}, model: {hidden: [0.5 units, 0.5 units, 0.5 units], activation: silu, dropout: 0.15, category_embedding: none}, optimizer: {type: muon, learning_rate: 0.05, weight_decay: 0.1, match_adamw: true}, train: {batch_size: 2 batch}}
- {data: {normalize: robust}, model: {hidden: [0.5 units, 0.5 units], activation: silu, dropout: 0.15, number_embedding: {type: periodic, sigma: 10, width: 1 width}}, optimizer: {type: muon, learning_rate: 0.02, weight_decay: 0.3, match_adamw: true}, train: {batch_size: 2 batch}}
- {model: {hidden: [0.25 units, 0.25 units], number_embedding: {type: periodic, sigma: 3, width: 1 width}}, optimizer: {type: muon, learning_rate: 0.01, weight_decay: 0.1, match_adamw: true}, train: {batch_size: 0.5 batch}, data: {normalize: quantile_linear}}
- {data: {generate: {}}, model: {hidden: [0.5 units, 0.5 units, 0.5 units], activation: silu, dropout: 0.3}, optimizer: {type: muon, learning_rate: 0.04, weight_decay: 0.1, match_adamw: true}, train: {batch_size: 2 batch, early_stopping: {patience: 8 patience}}}
