#pragma once

namespace trainer::exit_status {

inline constexpr int done = 0;
inline constexpr int machine_failed = 1;
inline constexpr int bad_input = 2;
inline constexpr int diverged = 3;
inline constexpr int expectation_missed = 4;
/// Plus the signal's number.
inline constexpr int interrupted = 128;

}  // namespace trainer::exit_status
