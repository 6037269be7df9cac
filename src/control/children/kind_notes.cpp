#include "control/children/kind_notes.hpp"

namespace skeg::detail {

bool note_kind(std::set<std::string>& entries, const Resource& resource, bool takes_over) {
  const std::string slashed = resource.api_version() + "/" + resource.kind;
  if (entries.contains(slashed)) return false;
  const std::string dotted =
      resource.kind + "." + resource.version + (resource.group.empty() ? "" : "." + resource.group);
  return !entries.contains(dotted) && entries.insert(takes_over ? dotted : slashed).second;
}

std::optional<KindName> kind_in_note(const std::string& entry) {
  if (const std::size_t slash = entry.rfind('/'); slash != std::string::npos) {
    return KindName{.api_version = entry.substr(0, slash), .kind = entry.substr(slash + 1)};
  }
  const std::size_t first = entry.find('.');
  if (first == std::string::npos) return std::nullopt;
  const std::size_t second = entry.find('.', first + 1);
  const std::string version = entry.substr(first + 1, second - first - 1);
  return KindName{.api_version = second == std::string::npos ? version : entry.substr(second + 1) + "/" + version,
                  .kind = entry.substr(0, first)};
}

}  // namespace skeg::detail
