#pragma once

#include <cstdint>
#include <map>
#include <ranges>

#include "cache/list_watch.hpp"
#include "cache/store.hpp"
#include "control/engine/cause.hpp"

namespace skeg::detail {

/// Whether a pass can read a source.
enum class Standing {
  unwatched,  ///< The cache has none for that namespace.
  loading,
  failing,   ///< It has no list that can be used, and the last try failed.
  unserved,  ///< The server does not serve the kind, so there are no objects.
  ready,     ///< It has been listed. While its watch is broken, it shows the last known state.
};

/// What keeps a source's watch from working.
enum class Trouble { none, failure, kind_missing };

struct SourceState {
  Store store{};
  Freshness freshness{};
  Trouble trouble = Trouble::none;
  std::uint64_t lists_begun = 0;
  std::uint64_t last_list_ended = 0;
  std::uint64_t last_list_outdated = 0;

  Standing standing() const {
    if (trouble == Trouble::kind_missing) return Standing::unserved;
    if (last_list_ended > last_list_outdated) return Standing::ready;
    return trouble == Trouble::none ? Standing::loading : Standing::failing;
  }

  /// Whether a deletion would show in it, which a pass of one of its objects relies on.
  bool is_live() const { return standing() == Standing::ready && !freshness.broken; }
};

/// The sources that are open, in order.
struct Sources : std::map<SourceId, SourceState> {
  /// As pairs of id and state.
  auto of(CacheId cache) const { return std::ranges::subrange(lower_bound({cache}), lower_bound({cache + 1})); }

  /// The source that has a cache's objects of this namespace, or `end()`.
  const_iterator covering(CacheId cache, const std::string& namespace_) const {
    const auto first = lower_bound({cache});
    if (first == end() || first->first.cache != cache) return end();
    return first->first.namespace_.empty() || first->first.namespace_ == namespace_ ? first : find({cache, namespace_});
  }

  /// Those that can hold objects of this namespace, or of any if it is empty.
  auto within(CacheId cache, const std::string& namespace_) const {
    if (namespace_.empty()) return of(cache);
    const auto found = covering(cache, namespace_);
    return std::ranges::subrange(found, found == end() ? found : std::next(found));
  }

  /// Null if there is no such source.
  Store* store_for(CacheId cache, const Key& key) {
    const auto found = covering(cache, key.namespace_);
    return found == end() ? nullptr : &at(found->first).store;
  }

  RecordPtr find_record(CacheId cache, const Key& key) const {
    const auto found = covering(cache, key.namespace_);
    return found == end() ? nullptr : found->second.store.find(key);
  }

  Standing standing(CacheId cache, const std::string& namespace_) const {
    const auto found = covering(cache, namespace_);
    return found == end() ? Standing::unwatched : found->second.standing();
  }
};

}  // namespace skeg::detail
