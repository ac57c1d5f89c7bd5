#include "descent/command.hpp"

int main(int argc, char** argv) { return descent::run_command(argc, argv); }
