/* Predicts one penguin with a model of configs/penguins.yaml: predict MODEL. */
#include <descent/c_api.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { most = 16 };

int main(int argc, char** argv) {
  DescentModel* model = NULL;
  DescentPredictor* predictor = NULL;
  if (descent_load_file(argc > 1 ? argv[1] : "model.safetensors", &model) != DESCENT_OK ||
      descent_create_predictor(model, &predictor) != DESCENT_OK) {
    fprintf(stderr, "%s\n", descent_last_error());
    return 1;
  }
  double numbers[most];
  const char* texts[most];
  if (descent_input_count(model) > most || descent_output_count(model) > most) {
    return 1;
  }
  for (size_t i = 0; i < descent_input_count(model); ++i) {
    const char* name = descent_input_name(model, i);
    numbers[i] = strcmp(name, "flipper_length_mm") == 0 ? 222
                 : strcmp(name, "bill_depth_mm") == 0   ? 14
                                                        : NAN;
    texts[i] = strcmp(name, "island") == 0 ? "Biscoe" : NULL;
  }
  double probabilities[most];
  int32_t species = 0;
  const DescentStatus status =
      descent_predict(predictor, 1, numbers, texts, probabilities, &species);
  puts(status == DESCENT_OK ? descent_output_name(model, (size_t)species) : descent_last_error());
  descent_free_predictor(predictor);
  descent_free_model(model);
  return (int)status;
}
