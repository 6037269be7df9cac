#include "cache/filter.hpp"

namespace skeg::detail {

Filter Filter::by_labels(std::string namespace_, Selector labels) {
  Filter filter{.namespace_ = std::move(namespace_), .labels = std::move(labels)};
  IndexEntry term;
  // In canonical text only an equality has '=' without '!', and no key or value holds either or a comma.
  const std::string text = filter.labels.str() + ',';
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(rest.find(',') + 1)) {
    const std::string_view piece = rest.substr(0, rest.find(',') + 1);
    const std::size_t equals = piece.find('=');
    if (equals == std::string_view::npos || piece.find('!') != std::string_view::npos) continue;
    term.index_id.name.append(piece.substr(0, equals)).push_back(',');
    term.value.append(piece.substr(equals + 1));
  }
  if (!term.value.empty()) filter.term = std::move(term);
  return filter;
}

Filter Filter::by_owner(std::string owner) { return {.term = IndexEntry{{IndexId::Kind::owner}, std::move(owner)}}; }

Filter Filter::by_index(std::string index, std::string value) {
  return {.term = IndexEntry{{IndexId::Kind::index, std::move(index)}, std::move(value)}};
}

std::string Filter::str() const {
  if (term && term->index_id.kind == IndexId::Kind::owner) return "owned by it";
  if (term && term->index_id.kind == IndexId::Kind::index) return "by the index " + term->index_id.name;
  const std::string where = namespace_.empty() ? "anywhere" : "in " + namespace_;
  return labels.empty() ? where : where + " with labels " + labels.str();
}

}  // namespace skeg::detail
