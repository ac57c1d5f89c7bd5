#include <tuple>

#include "descent/core/random.hpp"
#include "descent/io/cells/date.hpp"
#include "descent/io/cells/quantity.hpp"
#include "support/checks.hpp"

namespace descent::test {
namespace {

double seconds_of(const std::optional<Date>& date) { return date ? date->seconds(1969) : -1; }

// date -u -d 2024-03-05T14:30 +%s
constexpr double moment = 1709649000;

}  // namespace

TEST_CASE("numbers are read however they are spelt") {
  for (const char* text : {"-1234.5", "-1,234.50", "(1,234.5)", "($1,234.50)", "$-1234.5",
                           "-€1 234.5", "\u22121'234.5", "-1234.5 %", "1234.5-", "-1.2345e3"}) {
    CHECK_MESSAGE(parse_number(text) == -1234.5, std::string(text));
  }
  for (const char* text :
       {"1234,5", "1.234,5", "1\u00A0234,50\u00A0€", "+1\u202F234,5", "1.234,50 kr."}) {
    CHECK_MESSAGE(parse_number(text, Decimal::comma) == 1234.5, std::string(text));
  }
  CHECK(parse_number("12,34,567") == 1234567);
  CHECK(parse_number("$-") == 0);
  CHECK(parse_number("-   €") == 0);
  for (const char* text :
       {"", "1,23", "0,123", "1234,567", "1.5x", "--1", "(-1)", "$", "1 2", "nan", "-", "-%"}) {
    CHECK_MESSAGE(!parse_number(text), std::string(text));
  }
}

TEST_CASE("only a whole text is a number") {
  CHECK(parse_number("+1.5e2") == 150.0);
  CHECK(parse_number("010") == 10.0);
  CHECK(parse_number("-.5") == -0.5);
  for (const char* text : {"+", "+-1", "0x10", "1,5"}) {
    CHECK_FALSE(parse_number(text).has_value());
  }
}

TEST_CASE("a quantity has its value and one spelling of its unit") {
  for (const auto& [text, value, unit] : std::vector<std::tuple<std::string, double, std::string>>{
           {"38%", 0.38, "%"},
           {"USD 5", 5, "$"},
           {"-$1.5bn", -1.5e9, "$"},
           {"(2 million €)", -2e6, "€"},
           {"5K", 5000, "K/M/B"},
           {"5 K", 5, "K"},
           {"5m", 5, "m"},
           {"1,200 LBS", 1200, "lb"},
           {"-3.5°C", -3.5, "°C"},
           {"9.8 m/s2", 9.8, "m/s2"},
           {"70 m²", 70, "m²"},
           {"2e3 eV", 2000, "ev"},
           {"5 mW", 5, "mw"},
           {"5 MW", 5, "MW"},
           {"12:05 am", 300, "h:mm am/pm"},
           {"4 PM", 57600, "h:mm am/pm"},
           {"3pm", 54000, "h:mm am/pm"},
           {"70m2", 70, "m2"},
           {"-1:00:00.5", -3600.5, "h:mm:ss"},
           {"2 days 00:00:01", 172801, "h:mm:ss"},
           {"PT1M30S", 90, "h:mm:ss"},
           {"2 hrs 5 min", 7500, "h:mm:ss"}}) {
    CAPTURE(text);
    const Quantity quantity = parse_quantity(text, Decimal::point).value_or(Quantity{});
    CHECK(quantity.value == value);
    CHECK(quantity.unit == unit);
  }
  for (const char* text : {"kg", "5 - 7", "5–7", "2:1", "1:75", "13:00 pm", "P1M", "A1", "5 kg 3",
                           "$5 kg", "10+ years", "2019M01", "4K7", "1M5", "1K2", "$1 M5"}) {
    CHECK_MESSAGE(!parse_quantity(text, Decimal::point), std::string(text));
  }
}

TEST_CASE("dates are read however they are spelt") {
  for (const char* text :
       {"2024-03-05T14:30:00Z", "2024/3/5 14:30", "2024-03-05 16:00:00.000+01:30",
        "05.03.2024 14:30", "5/3/24 2:30 PM", "05-Mar-24 14:30", "March 5th, 2024 2:30pm",
        "Tue, 05 Mar 2024 09:30:00 -0500", "05MAR2024:14:30:00", "05/Mar/2024:14:30:00 +0000",
        "5/3/24, 2:30\u202FPM", "20240305T143000Z", "20240305T1530+01", "20240305143000",
        "2024-03-05 09:30 EST", "2024-03-05 20:00:00 IST"}) {
    CHECK_MESSAGE(seconds_of(parse_date(text).day_first) == moment, std::string(text));
  }
  CHECK(seconds_of(parse_date("03/05/2024 14:30").month_first) == moment);
  CHECK(seconds_of(parse_date("24-03-05 14:30").year_first) == moment);
  for (const char* text : {"2024-03", "2024/3", "03/2024", "Mar-2024", "Mar-24", "2024, March",
                           "2024M03", "20240301", "20240301.0"}) {
    CHECK_MESSAGE(seconds_of(parse_date(text).in(DateOrder::automatic)) == 1709251200,
                  std::string(text));
  }
  for (const char* text :
       {"2023-02-29", "1.2.10", "555-12-3456", "2024-03-05x", "10.0.0.1", "2024-13", "12345678",
        "2024-03-05 14:30 XYZ", "March 15", "20240301.5"}) {
    CHECK_MESSAGE(!parse_date(text).any(), std::string(text));
  }
}

TEST_CASE("a format has strftime's codes, or counts Unix time") {
  for (const auto& [text, format] : std::vector<std::pair<std::string, std::string>>{
           {"1709649000", "unix_seconds"},
           {"1709649000000", "unix_milliseconds"},
           {"14h30 5 3 24", "%Hh%M %-d %m %y"},
           {"2024-10-2 14:30", "%Y-%W-%u %R"},
           {"2024.065 15:30 +0100", "%Y.%j %H:%M %z"},
           {"Tue Mar 5 06:30:00.000 PST 2024", "%a %b %d %T.%f %Z %Y"}}) {
    CHECK(date_format_fault(format).empty());
    CHECK_MESSAGE(seconds_of(parse_date(text, format).any()) == moment, text);
  }
  check_mentions(date_format_fault("%Y-%W"), {"%W", "weekday"});
  check_mentions(date_format_fault("%Y-W%V"), {"'%V'"});
  CHECK_FALSE(parse_date("30 02 2024", "%d %m %Y").any());
  CHECK_FALSE(parse_date("1 2 2024 more", "%d %m %Y").any());
  CHECK_FALSE(parse_date("1709649000000", "unix_seconds").any());
}

TEST_CASE("the quick way to read a number agrees with the general one") {
  Random random(0, "decimals");
  int read = 0;
  int wrong = 0;
  for (int trial = 0; trial < 50'000; ++trial) {
    std::string text = trial % 3 == 0 ? "-" : "";
    for (std::uint64_t left = random.below(18); left > 0; --left) {
      text += "01234567890123456789.,-"[random.below(23)];
    }
    const Decimal mark = trial % 2 == 0 ? Decimal::point : Decimal::comma;
    if (const auto quick = parse_short_decimal(text, mark)) {
      ++read;
      wrong += parse_number(text, mark) == quick->number ? 0 : 1;
    }
  }
  CHECK(read > 10'000);
  CHECK(wrong == 0);
}

}  // namespace descent::test
