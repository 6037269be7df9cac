#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/observe/debug/packed_report.hpp"
#include "host/observe/pass_recorder.hpp"

namespace skeg::detail {

/// An object as one controller reconciles it. Those of one name sort together.
struct Reconciled {
  std::string name{};
  std::string namespace_{};
  std::string controller{};

  Key key() const { return {namespace_, name}; }

  friend auto operator<=>(const Reconciled&, const Reconciled&) = default;
};

/// What is remembered of one object.
struct ObjectHistory {
  Reconciled object{};
  std::vector<PackedReport> passes{};  ///< Newest first.
  std::shared_ptr<const PassReport> running{};
  std::uint64_t count = 0;  ///< Includes the passes that have been dropped.
  std::uint64_t failures_in_a_row = 0;

  /// Whether all of a full record of passes began within `PassHistory::hot_window` before `time`.
  bool is_hot(std::chrono::system_clock::time_point time) const;
};

/// The recent passes of recently reconciled objects, in bounded memory. Thread-safe.
class PassHistory final : public PassSink {
 public:
  static constexpr std::size_t passes_per_object = 20;
  static constexpr std::size_t deleted_objects = 100;
  static constexpr std::chrono::seconds hot_window{10};
  static constexpr std::size_t default_limit = std::size_t{4} << 20U;

  explicit PassHistory(std::size_t limit_bytes = default_limit) : limit_(limit_bytes) {}

  void pass_started(const PassReport& report) override;
  void pass_ended(const PassReport& report) override;
  void object_gone(const std::string& controller, const Key& key) override;

  /// Every object of this name, in any namespace and for any controller.
  std::vector<ObjectHistory> named(const std::string& name) const;

  /// The objects whose last pass failed or was part of a hot loop, and then those that are running.
  std::vector<ObjectHistory> notable() const;

  /// At most `count` objects whose "namespace/name" holds `text`, the one with the latest pass first.
  std::vector<ObjectHistory> recent(std::string_view text, std::size_t count) const;

  /// An estimate, with the overhead of the containers and the allocator.
  std::size_t bytes() const;
  std::size_t limit() const { return limit_; }

 private:
  struct Entry;
  using Slot = std::pair<const Reconciled, Entry>;

  struct Entry {
    std::vector<PackedReport> passes{};
    std::uint64_t count = 0;
    std::uint64_t failures_in_a_row = 0;
    std::size_t bytes = 0;
    bool troubled = false;
    bool gone = false;
    std::list<Slot*>::iterator place{};  // On its shelf.
  };

  // The one with the latest pass first.
  struct Shelf {
    std::list<Slot*> slots{};
    std::size_t bytes = 0;
  };

  Shelf& shelf_of(const Entry& entry) { return entry.gone ? gone_ : (entry.troubled ? troubled_ : calm_); }
  ObjectHistory snapshot(const Reconciled& object) const;
  void shelve(Slot& slot);
  void unshelve(const Entry& entry);
  void evict();
  void drop_oldest(Shelf& shelf);

  const std::size_t limit_;
  mutable std::mutex mutex_;
  // A stalled object has no further passes, so on one shelf the healthy ones would soon push it out.
  Shelf calm_;
  Shelf troubled_;
  Shelf gone_;
  std::map<Reconciled, Entry> entries_;
  std::map<Reconciled, std::shared_ptr<const PassReport>> running_;  // One for each busy worker.
};

}  // namespace skeg::detail
