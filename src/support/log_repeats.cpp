#include "support/log_repeats.hpp"

#include <functional>
#include <string_view>
#include <utility>

#include "support/text/abridged.hpp"

namespace skeg::detail {
namespace {

constexpr std::size_t longest_quote = 256;

bool names_pass(const LogFields::value_type& field) { return field.first == "pass"; }

std::size_t digest_of(const LogRecord& record) {
  auto digest = static_cast<std::size_t>(record.level);
  const auto add = [&](std::string_view text) { digest = digest * 1'000'003 + std::hash<std::string_view>{}(text); };
  add(record.message);
  for (const auto& field : record.fields) {
    if (names_pass(field)) continue;
    add(field.first);
    add(field.second);
  }
  return digest;
}

}  // namespace

bool LogRepeats::admit(const LogRecord& record, Instant time) {
  if (record.level == LogLevel::debug) return true;  // Whoever asks for these wants every step.
  if (counts_.empty()) began_ = time;
  const std::size_t digest = digest_of(record);
  const std::uint64_t count = ++counts_[digest];
  if (count == most_shown + 1) {
    folded_.push_back({digest, {record.level, abridged(std::string(record.message), longest_quote), record.fields}});
    std::erase_if(folded_.back().summary.fields, names_pass);
  }
  return count <= most_shown;
}

bool LogRepeats::is_period_over(Instant time) const {
  return !counts_.empty() && (time - began_ >= period || counts_.size() >= most_lines);
}

std::vector<LogRepeats::Summary> LogRepeats::end_period() {
  std::vector<Summary> summaries;
  for (auto& [digest, summary] : std::exchange(folded_, {})) {
    const std::uint64_t times = counts_.at(digest) - most_shown;
    summary.message = format("repeated {} more {}: {}", times, times == 1 ? "time" : "times", summary.message);
    summaries.push_back(std::move(summary));
  }
  counts_.clear();
  return summaries;
}

}  // namespace skeg::detail
