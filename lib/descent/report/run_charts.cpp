#include "descent/report/run_charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "descent/report/binning.hpp"
#include "descent/report/step_trace.hpp"

namespace descent {
namespace {

std::vector<Chart> trace_charts(const StepTrace& trace) {
  Series mean{.name = "loss", .x = {}, .y = {}};
  Series highest{.name = "highest", .x = {}, .y = {}, .style = Series::Style::faint};
  Series rate{.name = "learning rate", .x = {}, .y = {}};
  for (const StepTrace::Span& span : trace.spans()) {
    mean.x.push_back(static_cast<double>(span.first_step));
    mean.y.push_back(span.mean_loss);
    highest.y.push_back(span.highest_loss);
    rate.y.push_back(span.learning_rate);
  }
  highest.x = rate.x = mean.x;
  Chart loss{.title = "Loss per step",
             .caption = "Of each step's own rows.",
             .x_label = "step",
             .series = {mean}};
  if (trace.width() > 1) {
    loss.caption =
        fmt::format("The mean of every {} steps, and in grey their highest.", trace.width());
    loss.series.push_back(highest);
  }
  return {loss,
          {.title = "Learning rate",
           .caption = "Of the top-level optimizer, after its schedule.",
           .x_label = "step",
           .series = {rate}}};
}

/// A layer's tensors share a colour, and its bias is dashed.
Chart tensor_chart(std::string title, std::string caption, const Value& steps,
                   const Value& tensors) {
  Chart chart{.title = std::move(title),
              .caption = std::move(caption),
              .x_label = "step",
              .y_scale = Scale::logarithmic};
  std::map<std::string, std::size_t> colours;
  for (const auto& [name, samples] : tensors.entries()) {
    const auto layer = colours.try_emplace(name.substr(0, name.rfind('.')), colours.size()).first;
    chart.series.push_back(
        {.name = name,
         .x = numbers_in(steps),
         .y = numbers_in(samples),
         .style = name.ends_with(".bias") ? Series::Style::dashed : Series::Style::line,
         .colour = layer->second});
  }
  return chart;
}

}  // namespace

std::vector<Chart> epoch_charts(const RunRecord& run) {
  std::vector charts{
      loss_chart(run.curves["train_loss"], run.curves["validation_loss"], run.best_epoch())};
  for (const std::string& name : run.curves.scores()) {
    charts.push_back(
        {.title = curve_title(name), .series = {epoch_series(name, run.curves[name], 1)}});
    if (const std::optional<Tick>& best = charts.front().marker) {
      charts.back().marker = {best->value, "best"};
    }
  }
  return charts;
}

std::vector<Chart> overlaid_charts(const std::vector<RunRecord>& runs,
                                   const std::vector<std::string>& names) {
  std::vector<Chart> charts;
  for (const std::string& name : names) {
    charts.push_back({.title = curve_title(name)});
    for (std::size_t i = 0; i < runs.size(); ++i) {
      charts.back().series.push_back(epoch_series(runs[i].name, runs[i].curves[name], i));
    }
  }
  return charts;
}

std::vector<Chart> step_charts(const Value& diagnostics) {
  std::vector<Chart> charts = trace_charts(StepTrace::from_value(diagnostics.at("steps")));
  const Value& tensors = diagnostics.at("tensors");
  const std::int64_t stride = tensors.at("stride").integer();
  std::string caption = fmt::format("Of the data loss, at one step in {}.", stride);
  if (const std::int64_t shares = diagnostics.at("shares").integer(); shares > 1) {
    caption += fmt::format(
        " This is the first worker's gradient, from one of {} shares of the rows.", shares);
  }
  charts.push_back(
      tensor_chart("Gradient norm", caption, tensors.at("steps"), tensors.at("gradient_norm")));
  charts.push_back(tensor_chart("Update-to-weight ratio",
                                "The norm of one step's change over the tensor's norm.",
                                tensors.at("steps"), tensors.at("update_ratio")));
  return charts;
}

std::vector<Chart> probability_charts(const Value& fit) {
  Chart ranking{.title = "Precision against recall",
                .caption = "At each threshold. Dashed: what guessing gives.",
                .x_label = "recall"};
  for (const auto& [name, curve] : fit.at("precision_recall").entries()) {
    ranking.series.push_back({.name = name,
                              .x = numbers_in(curve.at("recall")),
                              .y = numbers_in(curve.at("precision")),
                              .colour = ranking.series.size()});
  }
  if (ranking.series.size() == 1) {
    const double share = fit.at("precision_recall").entries().front().value.at("share").number();
    ranking.series.push_back({.name = "baseline",
                              .x = {0, 1},
                              .y = {share, share},
                              .style = Series::Style::dashed,
                              .colour = 7});
  } else {
    ranking.caption = "At each threshold, for the rarest ones.";
  }
  Series bins{.name = "observed", .x = {}, .y = {}, .style = Series::Style::dots};
  for (const Value& bin : fit.at("reliability").items()) {
    bins.x.push_back(bin.at("predicted").number());
    bins.y.push_back(bin.at("observed").number());
    bins.labels.push_back(fmt::format("observed in {} rows", bin.at("rows").integer()));
  }
  return {ranking,
          {.title = "Reliability",
           .caption = "How often it came true. Right probabilities lie on the line.",
           .x_label = "predicted probability",
           .series = {bins},
           .diagonal = true}};
}

std::vector<Chart> prediction_charts(const Value& targets) {
  std::vector<Chart> charts;
  for (const auto& [name, values] : targets.entries()) {
    const std::vector<double> actual = numbers_in(values.at("actual"));
    std::vector<ScoredCase> rows;
    for (const double predicted : numbers_in(values.at("predicted"))) {
      rows.push_back(
          {predicted, predicted, rows.size() < actual.size() ? actual[rows.size()] : NAN});
    }
    Series means{.name = "actual", .x = {}, .y = {}, .style = Series::Style::dots};
    for (const CaseBin& bin : bin_cases(rows, std::clamp<std::size_t>(rows.size() / 10, 1, 25))) {
      means.x.push_back(bin.predicted);
      means.y.push_back(bin.actual);
      means.spread.push_back(bin.spread);
      means.labels.push_back(fmt::format("mean of {} actual values", bin.rows));
    }
    charts.push_back({.title = "Actual " + name,
                      .caption =
                          "The mean of rows with like predictions, in a band of one standard "
                          "deviation of their errors.",
                      .x_label = "predicted",
                      .series = {means},
                      .diagonal = true});
  }
  return charts;
}

Chart time_chart(const Value& timeline) {
  const std::vector<double> times = numbers_in(timeline.at("times"));
  Chart chart{.title = timeline.at("name").text(),
              .caption = "Each point is the mean of at least five rows.",
              .x_label = timeline.at("column").text(),
              .x_scale = timeline.at("is_date").boolean() ? Scale::time : Scale::linear};
  for (const char* name : {"actual", "predicted"}) {
    Series& series = chart.series.emplace_back(Series{.name = name,
                                                      .x = times,
                                                      .y = numbers_in(timeline.at(name)),
                                                      .colour = chart.series.size()});
    series.y.resize(times.size(), NAN);
  }
  return chart;
}

}  // namespace descent
