#pragma once

namespace descent {

/// The whole of the `trainer` command. It returns the exit status. Link `descent::command`, and
/// register your own types first:
///
///     int main(int argc, char** argv) {
///       descent::Loss::registry().add<LogCosh>();
///       return descent::run_command(argc, argv);
///     }
int run_command(int argc, char** argv);

}  // namespace descent
