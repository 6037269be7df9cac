#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cache/record.hpp"

namespace skeg::detail {

/// Compares a cache with a consistent list of its objects' metadata, to learn whether the server still has the history
/// that the cache has seen. One that was restored from a backup, and has passed the cursor since, has another. No I/O.
class Audit {
 public:
  enum class Verdict {
    same,    ///< The cache shows what the list does.
    behind,  ///< It differs only by changes that a watch from the cursor should bring.
    wrong,
  };

  struct Result {
    Verdict verdict = Verdict::wrong;
    /// The UIDs of cached objects that the list lacks. Unless that watch reports their deletion, a restore undid them.
    std::set<std::string> unlisted{};
  };

  /// `cached` is what `Store::watched_records` gives.
  Audit(std::string cursor, std::vector<RecordPtr> cached)
      : cursor_(std::move(cursor)), cached_(std::move(cached)), is_listed_(cached_.size()) {}

  /// For each listed object.
  void compare(const Key& key, const std::string& uid, const std::string& version);
  bool has_failed() const { return verdict_ == Verdict::wrong; }

  Result conclude(const std::string& list_version) const;

 private:
  std::string cursor_;
  std::vector<RecordPtr> cached_;
  std::vector<bool> is_listed_;
  Verdict verdict_ = Verdict::same;
};

}  // namespace skeg::detail
