#include "cache/audit.hpp"

#include <algorithm>

#include "model/values/version.hpp"

namespace skeg::detail {

void Audit::compare(const Key& key, const std::string& uid, const std::string& version) {
  const auto cached = std::ranges::lower_bound(cached_, key, {}, &Record::key);
  if (cached != cached_.end() && (*cached)->key == key) {
    is_listed_[static_cast<std::size_t>(cached - cached_.begin())] = true;
    if ((*cached)->uid == uid && (*cached)->version == version) return;
  }
  verdict_ = std::max(verdict_, precedes(cursor_, version) ? Verdict::behind : Verdict::wrong);
}

Audit::Result Audit::conclude(const std::string& list_version) const {
  if (has_failed() || precedes(list_version, cursor_)) return {};
  Result result{.verdict = verdict_};
  for (std::size_t i = 0; i < cached_.size(); ++i) {
    if (!is_listed_[i]) result.unlisted.insert(cached_[i]->uid);
  }
  if (!result.unlisted.empty()) result.verdict = Verdict::behind;
  return result;
}

}  // namespace skeg::detail
