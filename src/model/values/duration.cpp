#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include <skeg/model/detail/format.hpp>
#include <skeg/model/duration.hpp>
#include <skeg/model/error.hpp>

namespace skeg {

Duration Duration::parse(std::string_view text) {
  constexpr const char* malformed = "expected a duration such as 500ms, 15s or 1h30m";
  using Unit = std::pair<std::string_view, double>;
  constexpr std::array<Unit, 8> nanoseconds_in{{{"ns", 1},
                                                {"us", 1e3},
                                                {"\u00b5s", 1e3},
                                                {"\u03bcs", 1e3},
                                                {"ms", 1e6},
                                                {"s", 1e9},
                                                {"m", 6e10},
                                                {"h", 3.6e12}}};
  if (text == "0") return Duration{};
  double total = 0;
  do {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
    double amount = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), amount);
    if (error != std::errc{} || end != digits.data() + digits.size()) throw ParseError(malformed);
    text.remove_prefix(digits.size());
    const auto* unit =
        std::ranges::find_if(nanoseconds_in, [&](const Unit& known) { return text.starts_with(known.first); });
    if (unit == nanoseconds_in.end()) throw ParseError(malformed);
    text.remove_prefix(unit->first.size());
    total += amount * unit->second;
  } while (!text.empty());
  return std::chrono::duration<double, std::nano>(total + 0.5);
}

std::string Duration::str() const {
  std::string text = detail::format("{:.9f}", std::chrono::duration<double>(value_).count());
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text + "s";
}

}  // namespace skeg
