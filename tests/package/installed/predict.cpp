#include <iostream>

#include "descent/model/model_file.hpp"
#include "descent/model/table_prediction.hpp"
#include "descent/train/fit.hpp"

// Prints the species of a large penguin, by the model in the folder `run` and by one trained alike.
int main() {
  const descent::NamedRow row{{"island", "Biscoe"},    {"bill_length_mm", "50"},
                              {"bill_depth_mm", "15"}, {"flipper_length_mm", "225"},
                              {"body_mass_g", "5600"}, {"sex", "male"},
                              {"year", "2008"}};
  const descent::Config config = descent::read_config("run/config.yaml");
  descent::MemoryLog log;
  descent::Predictor fitted(descent::fit(descent::load_table(config, log), config));
  std::cout << descent::predict_row(descent::load_model("run"), row).label << ' '
            << fitted.predict(row).label << '\n';
}
