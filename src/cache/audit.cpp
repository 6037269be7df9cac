#include "cache/audit.hpp"

#include <algorithm>

#include "model/values/version.hpp"

namespace skeg::detail {

void Audit::compare(const std::string& uid, const std::string& version, const RecordPtr& cached) {
  found_in_cache_ += cached ? 1 : 0;
  if (cached && cached->uid == uid && cached->version == version) return;
  const bool is_on_its_way = precedes(cursor_, version) && (!cached || precedes(cached->version, version));
  verdict_ = std::max(verdict_, is_on_its_way ? Verdict::behind : Verdict::wrong);
}

Audit::Verdict Audit::conclude(const std::string& list_version, std::optional<std::size_t> cache_size) const {
  return precedes(list_version, cursor_) || found_in_cache_ != cache_size ? Verdict::wrong : verdict_;
}

}  // namespace skeg::detail
