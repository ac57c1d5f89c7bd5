#include <iostream>

#include "descent/model/model_file.hpp"
#include "descent/model/table_prediction.hpp"

// Prints the species of a large penguin, by the model in the folder `run`.
int main() {
  const descent::Model model = descent::load_model("run");
  const descent::Prediction prediction = descent::predict_row(model, {{"island", "Biscoe"},
                                                                      {"bill_length_mm", "50"},
                                                                      {"bill_depth_mm", "15"},
                                                                      {"flipper_length_mm", "225"},
                                                                      {"body_mass_g", "5600"},
                                                                      {"sex", "male"},
                                                                      {"year", "2008"}});
  std::cout << prediction.label << '\n';
}
