#pragma once

#include <mutex>

#include "descent/train/audience.hpp"
#include "descent/train/metrics_file.hpp"
#include "descent/train/run_log.hpp"

namespace descent {

/// Gathers what the folds do into one curve, one log and one stream of events for the observers.
/// All that it is given must outlive it.
class FoldBoard {
 public:
  /// How far one fold is.
  struct Standing {
    std::vector<EpochRow> history{};
    std::int64_t step = 0;
    /// No more epochs will come.
    bool is_finished = false;
  };

  /// One fold's observer and log. Each may be used from a thread of its own.
  class Line final : public Observer, public Log {
   public:
    Line(FoldBoard& board, std::size_t fold) : board_(board), fold_(fold) {}

    void on_step(const RunView& run, const StepResult& step) override;
    void on_epoch(const RunView& run, const EpochRow& row) override;
    void on_end(const RunView& run, const Summary& summary) override;
    /// Details stay in the fold's own train.log.
    void info(const std::string&) override {}
    void warn(const std::string& message) override;

   private:
    FoldBoard& board_;
    std::size_t fold_;
  };

  FoldBoard(const Plan& plan, const RunOptions& options, const RunFolder& folder, RunLog& log,
            std::vector<Standing> standings);

  void end(const Summary& summary, const Model* ensemble);

 private:
  bool has_next_epoch() const;
  EpochRow next_epoch() const;
  void add_epochs();
  std::int64_t count_steps_left() const;

  template <class Event, class... Details>
  void tell(Event event, const Details&... details) {
    audience_.tell(event, FoldsView{plan_, folder_, history_, count_steps_left()}, details...);
  }

  const Plan& plan_;
  const RunFolder& folder_;
  RunLog& log_;
  Audience audience_;
  std::mutex mutex_;
  std::vector<Standing> standings_;
  std::vector<EpochRow> history_;
  std::unique_ptr<MetricsFile> metrics_;
};

}  // namespace descent
