#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "cache/record.hpp"

namespace skeg::detail {

/// Compares a cache with a consistent list of its objects' metadata, to learn whether the server still has the history
/// that the cache has seen. One that was restored from a backup, and has passed the cursor since, has another. No I/O.
class Audit {
 public:
  enum class Verdict {
    same,    ///< The cache shows what the list does.
    behind,  ///< It differs only by changes that a watch from the cursor will bring.
    wrong,   ///< Or it may be: a cached object that the list lacks could also have been deleted.
  };

  explicit Audit(std::string cursor) : cursor_(std::move(cursor)) {}

  /// For each listed object, with the cache's record of its name, if there is one.
  void compare(const std::string& uid, const std::string& version, const RecordPtr& cached);
  bool has_failed() const { return verdict_ == Verdict::wrong; }

  /// `cache_size` is what `Store::auditable_size` gives after the last comparison.
  Verdict conclude(const std::string& list_version, std::optional<std::size_t> cache_size) const;

 private:
  std::string cursor_;
  std::size_t found_in_cache_ = 0;
  Verdict verdict_ = Verdict::same;
};

}  // namespace skeg::detail
