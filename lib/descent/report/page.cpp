#include "descent/report/page.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/text.hpp"
#include "descent/report/chart_markup.hpp"
#include "descent/report/markup.hpp"
#include "descent/report/page_assets.hpp"

namespace descent {
namespace {

constexpr std::string_view page_head = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
)";

std::string html_element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escape_markup(text));
}

std::string html_row(std::string_view tag, const std::vector<std::string>& cells) {
  std::string row = "<tr>";
  for (const std::string& cell : cells) {
    row += html_element(tag, cell);
  }
  return row + "</tr>\n";
}

std::string html_table(const TextTable& table, std::string_view attributes) {
  std::string html = fmt::format("<div class=\"sheet\"><table {}>\n<thead>{}</thead><tbody>\n",
                                 attributes, html_row("th", table.headings));
  for (const std::vector<std::string>& cells : table.rows) {
    html += html_row("td", cells);
  }
  return html + "</tbody></table></div>\n";
}

std::string format_setting_part(const Value::Entry& entry) {
  return entry.key + ": " + format_setting(entry.value);
}

}  // namespace

Page::Page(std::string title, const std::string& subtitle)
    : title_(std::move(title)),
      body_(fmt::format("<header>{}{}</header>\n", html_element("h1", title_),
                        html_element("p", subtitle))) {}

void Page::add_figures(const std::vector<Figure>& figures) {
  body_ += "<dl>";
  for (const auto& [label, value, note] : figures) {
    body_ += fmt::format("<div>{}{}{}</div>", html_element("dt", label), html_element("dd", value),
                         note.empty() ? "" : html_element("dd", note));
  }
  body_ += "</dl>\n";
}

void Page::add_finding(const std::string& sentence) {
  body_ += html_element("aside", sentence) + '\n';
}

void Page::add_section(const std::string& heading, const std::string& caption) {
  body_ += html_element("h2", heading) + (caption.empty() ? "" : html_element("p", caption)) + '\n';
}

void Page::add_charts(const std::vector<Chart>& charts) {
  body_ += "<div class=\"charts\">\n";
  for (const Chart& chart : charts) {
    if (std::ranges::all_of(chart.series, [](const Series& series) { return series.y.empty(); })) {
      continue;
    }
    body_ += chart_figure(chart);
  }
  body_ += "</div>\n";
}

void Page::add_table(const TextTable& table, std::optional<std::size_t> bar_column) {
  const std::string bars = bar_column ? fmt::format(R"( data-bars="{}")", *bar_column) : "";
  body_ += html_table(table, R"(class="sortable")" + bars);
}

void Page::add_matrix(const TextTable& table) { body_ += html_table(table, R"(class="matrix")"); }

void Page::add_code(const std::string& text) { body_ += html_element("pre", text) + '\n'; }

std::string Page::html() const {
  return fmt::format(
      "{}{}\n<style>\n{}</style>\n</head>\n"
      "<body>\n<main>\n{}</main>\n<script>\n{}</script>\n</body>\n</html>\n",
      page_head, html_element("title", title_), page_style(), body_, page_script());
}

std::string format_setting(const Value& value) {
  std::vector<std::string> parts;
  if (value.is_list()) {
    std::ranges::transform(value.items(), std::back_inserter(parts), format_setting);
    return '[' + join(parts) + ']';
  }
  if (value.is_map()) {
    std::ranges::transform(value.entries(), std::back_inserter(parts), format_setting_part);
    return '{' + join(parts) + '}';
  }
  return value.is_null() ? "-" : value.text();
}

}  // namespace descent
