#include <algorithm>
#include <cstddef>
#include <type_traits>

#include <skeg/model/detail/format.hpp>
#include <skeg/model/error.hpp>
#include <skeg/model/time.hpp>

#include "support/text/scanner.hpp"

namespace skeg {
namespace {

namespace chrono = std::chrono;
using detail::Scanner;

// RFC 3339 has four digits for the year.
constexpr chrono::sys_days first_day = chrono::year{0} / 1 / 1;
constexpr chrono::sys_days day_after_last = chrono::year{10000} / 1 / 1;

void require(bool condition) {
  if (!condition) throw ParseError("not an RFC 3339 time, such as 2024-02-29T12:00:00Z");
}

int read_number(Scanner& in, std::size_t width, int largest) {
  const std::string_view digits = in.take(width);
  int number = 0;
  for (const char digit : digits) {
    require(digit >= '0' && digit <= '9');
    number = 10 * number + (digit - '0');
  }
  require(digits.size() == width && number <= largest);
  return number;
}

chrono::sys_days read_date(Scanner& in) {
  const int year = read_number(in, 4, 9999);
  require(in.accept("-"));
  const int month = read_number(in, 2, 12);
  require(in.accept("-"));
  const chrono::year_month_day date = chrono::year{year} / month / read_number(in, 2, 31);
  require(date.ok());
  return date;
}

chrono::minutes read_hours_and_minutes(Scanner& in) {
  const chrono::hours hours{read_number(in, 2, 23)};
  require(in.accept(":"));
  return hours + chrono::minutes{read_number(in, 2, 59)};
}

chrono::microseconds read_seconds(Scanner& in) {
  const chrono::seconds whole{read_number(in, 2, 60)};  // A leap second becomes the one after it.
  if (!in.accept(".")) return whole;
  std::string fraction{in.take_while(detail::decimal_digits).substr(0, 6)};
  require(!fraction.empty());
  fraction.resize(6, '0');
  return whole + chrono::microseconds{*detail::to_integer<int>(fraction)};
}

chrono::minutes read_offset(Scanner& in) {
  if (in.accept_one_of("Zz")) return {};
  if (in.accept("+")) return read_hours_and_minutes(in);
  require(in.accept("-"));
  return -read_hours_and_minutes(in);
}

}  // namespace

template <class Precision>
BasicTime<Precision> BasicTime<Precision>::parse(std::string_view text) {
  Scanner in{text};
  chrono::sys_time<chrono::microseconds> point = read_date(in);
  require(in.accept_one_of("Tt "));
  point += read_hours_and_minutes(in);
  require(in.accept(":"));
  point += read_seconds(in);
  point -= read_offset(in);
  require(in.done());
  if (point < first_day || point >= day_after_last) throw ParseError("a time must lie in the years 0 to 9999 in UTC");
  return point;
}

template <class Precision>
chrono::system_clock::time_point BasicTime<Precision>::point() const {
  using Point = chrono::system_clock::time_point;
  if (!point_) return {};
  return std::clamp(*point_, chrono::time_point_cast<Precision>(Point::min()),
                    chrono::time_point_cast<Precision>(Point::max()));
}

template <class Precision>
std::string BasicTime<Precision>::str() const {
  if (!point_) return {};
  const auto point = std::clamp<chrono::sys_time<Precision>>(*point_, first_day, day_after_last - Precision{1});
  const chrono::sys_days day = chrono::floor<chrono::days>(point);
  const chrono::year_month_day date{day};
  const chrono::hh_mm_ss clock{point - day};
  std::string text =
      detail::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()}, clock.hours().count(), clock.minutes().count(), clock.seconds().count());
  if constexpr (std::is_same_v<BasicTime, MicroTime>) text += detail::format(".{:06}", clock.subseconds().count());
  return text + 'Z';
}

template class BasicTime<chrono::seconds>;
template class BasicTime<chrono::microseconds>;

}  // namespace skeg
