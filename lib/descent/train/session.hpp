#pragma once

#include <chrono>

#include "descent/train/audience.hpp"
#include "descent/train/checkpointer.hpp"
#include "descent/train/run_log.hpp"

namespace descent {

/// Takes a trainer to its end, and keeps the run folder up to date on the way. All that it is given
/// must outlive it.
class Session {
 public:
  Session(const Plan& plan, const RunOptions& options, const RunFolder& folder,
          const MemoryLog& earlier, Log& log);

  void restore(const Checkpoint& checkpoint);
  Summary run_to_end();

 private:
  void begin();
  Status train();
  void save_best(Summary& summary);
  void finish(Summary& summary);

  template <class Event, class... Details>
  void tell(Event event, const Details&... details) {
    audience_.tell(event, RunView{plan_, trainer_, folder_}, details...);
  }

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const Plan& plan_;
  const RunOptions& options_;
  const RunFolder& folder_;
  RunLog log_;
  Trainer trainer_;
  Checkpointer checkpointer_;
  Audience audience_;
};

}  // namespace descent
