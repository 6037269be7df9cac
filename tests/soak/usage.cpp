#include "soak/usage.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <iterator>

#include <skeg/model/detail/format.hpp>

#include "measure/readings.hpp"

namespace skeg::soak {
namespace {

struct Measure {
  long Usage::* member;
  const char* name;
};

constexpr std::array measures{Measure{&Usage::memory_kib, "KiB of memory"}, Measure{&Usage::threads, "threads"},
                              Measure{&Usage::descriptors, "file descriptors"}};

// Workers, watches of kinds known only at run time, and their heaps all start on first need.
constexpr Usage growth_from_cold{.memory_kib = 6144, .threads = 12, .descriptors = 8};
constexpr Usage growth_once_warm{.memory_kib = 1536, .threads = 4, .descriptors = 3};

}  // namespace

Usage usage_of(int pid) {
  return {
      .memory_kib = measure::process_status(pid, "RssAnon"),
      .threads = measure::process_status(pid, "Threads"),
      .descriptors = std::distance(std::filesystem::directory_iterator("/proc/" + std::to_string(pid) + "/fd"), {})};
}

Trend::Trend(std::vector<Usage> samples) : allowed_growth(samples.size() > 3 ? growth_once_warm : growth_from_cold) {
  if (samples.size() > 3) samples.erase(samples.begin());
  early = samples.front();
  late = samples.back();
  for (std::size_t i = 1; i < samples.size() / 3; ++i) {
    for (const Measure& measure : measures) {
      early.*measure.member = std::max(early.*measure.member, samples[i].*measure.member);
      late.*measure.member = std::min(late.*measure.member, samples[samples.size() - 1 - i].*measure.member);
    }
  }
}

Problems Trend::problems(const std::string& subject) const {
  Problems found;
  for (const auto& [member, name] : measures) {
    if (late.*member - early.*member <= allowed_growth.*member) continue;
    found.push_back(detail::format("leaking: {} of {} went from {} to {}", name, subject, early.*member, late.*member));
  }
  return found;
}

}  // namespace skeg::soak
