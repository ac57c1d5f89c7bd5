#include "descent/command.hpp"
#include "types.hpp"

int main(int argc, char** argv) {
  descent::Loss::registry().add<LogCosh>();
  descent::Metric::registry().add<WithinTwenty>();
  descent::Rule::registry().add<SignDescent>();
  descent::LayerType::registry().add<Snake>();
  return descent::run_command(argc, argv);
}
