#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include <skeg/client/log.hpp>
#include <skeg/model/duration.hpp>

namespace skeg::detail {

/// Counts equal lines over a period, so that only the first few need be shown. Lines that differ only in the field
/// `pass` are equal. It does no I/O and takes no lock.
class LogRepeats {
 public:
  static constexpr std::chrono::seconds period{60};
  static constexpr std::uint64_t most_shown = 3;
  static constexpr std::size_t most_lines = 1024;

  /// A line that stands for those which were not shown.
  struct Summary {
    LogLevel level;
    std::string message;
    LogFields fields;
  };

  /// Counts the line, and says whether to show it.
  bool admit(const LogRecord& record, Instant time);

  /// A period also ends once it knows `most_lines` different lines, which bounds the memory.
  bool is_period_over(Instant time) const;

  /// Forgets every line. The next one begins a period.
  std::vector<Summary> end_period();

 private:
  struct Folded {
    std::size_t digest;
    Summary summary;
  };

  Instant began_{};
  std::unordered_map<std::size_t, std::uint64_t> counts_;  ///< By digest, so that a line that comes once is not copied.
  std::vector<Folded> folded_;
};

}  // namespace skeg::detail
