#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <string>

#include <skeg/model/duration.hpp>
#include <skeg/model/key.hpp>

namespace skeg::detail {

/// All that makes two Events the same one.
struct Occurrence {
  std::string controller{};
  std::string api_version{};
  std::string kind{};
  Key object{};
  std::string uid{};
  bool warning = false;
  std::string reason{};
  std::string action{};
  std::string note{};
  std::map<std::string, std::string> annotations{};

  friend auto operator<=>(const Occurrence&, const Occurrence&) = default;
};

/// Folds repeats of an Event into a series, and says which write is due. No I/O and no locking.
class EventSeries {
 public:
  using WallTime = std::chrono::system_clock::time_point;

  static constexpr std::size_t capacity = 4096;
  static constexpr std::chrono::minutes closes_after{6};  ///< Without a repeat, as in client-go.
  static constexpr std::chrono::seconds refresh_interval{10};
  static constexpr unsigned most_attempts = 5;

  struct Write {
    Occurrence occurrence{};
    WallTime first{};
    WallTime last{};
    std::int64_t count = 0;
    bool exists = false;  ///< Patch the series, instead of creating the Event.
    std::function<bool()> allowed{};
  };

  enum class Result { stored, vanished, failed, abandoned };

  /// False if the Event was dropped, because too many wait to be written.
  bool add(const Occurrence& occurrence, std::function<bool()> allowed, Instant now, WallTime time);

  std::optional<Instant> next_due() const;

  /// The write that is due first. Report its end with `finish` before taking another.
  Write take();
  void finish(const Write& write, Result result, Instant now);

 private:
  struct Entry {
    Write state{};
    Instant last_seen{};
    Instant quiet_until{};
    bool pending = false;  // In `due_`, or being written.
    unsigned attempts = 0;
    std::list<const Occurrence*>::iterator place{};
  };

  std::map<Occurrence, Entry> entries_;
  std::list<const Occurrence*> by_age_;
  std::multimap<Instant, Entry*> due_;
};

}  // namespace skeg::detail
