#include "control/engine/tracker.hpp"

#include <algorithm>
#include <utility>

namespace skeg::detail {
namespace {

constexpr std::size_t widest_fresh_fan_out = 16;

void note_change(std::map<Location, std::string>& seen, const Location& location, const Delta& change) {
  // A search showed the state before this change, or an earlier one that is noted already.
  std::string& version = seen.try_emplace(location, change.before ? change.before->version : "").first->second;
  // Absence is the one state that can come back, after the pass may have seen the object and acted on it.
  if (version.empty() && change.before) version = "(came and went)";
}

}  // namespace

void Tracker::begin(const Subject& subject) {
  auto& [stored, reader] = *readers_.try_emplace(subject).first;
  reader.subject = &stored;
  reader.running = true;
  for (auto& [key, current] : reader.keys) current = false;
  for (auto& [search, current] : reader.searches) current = false;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): try_emplace moves it.
void Tracker::saw(const Subject& subject, const Location& location, std::string version) {
  readers_.at(subject).seen.try_emplace(location, std::move(version));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): try_emplace moves it.
void Tracker::read(const Subject& subject, const Location& location, std::string version) {
  Reader& reader = readers_.at(subject);
  reader.seen.try_emplace(location, std::move(version));
  auto& entry = *keys_.try_emplace(location).first;
  if (reader.keys.insert_or_assign(&entry, true).second) ++entry.second.size;
  entry.second.listening.insert(&reader);
}

void Tracker::searched(const Subject& subject, SourceId source, const Filter& filter) {
  Reader& reader = readers_.at(subject);
  const auto [entry, is_new] = searches_.try_emplace({source, filter.term, filter.namespace_, filter.labels.str()});
  if (is_new) entry->second.labels = filter.labels;
  if (is_new && filter.term) ++index_ids_[{source, filter.term->index_id}];
  if (reader.searches.insert_or_assign(&*entry, true).second) ++entry->second.audience.size;
  entry->second.audience.listening.insert(&reader);
}

void Tracker::wrote(const Subject& subject, const Location& location, const std::string& from, std::string to) {
  // A key that the pass has not seen may still reach it through a search, when the write's event arrives.
  std::string& seen = readers_.at(subject).seen.try_emplace(location, from).first->second;
  if (seen == from) seen = std::move(to);
}

std::optional<Location> Tracker::end(const Subject& subject, bool keep_earlier,
                                     const std::function<std::string(const Location&)>& version_now) {
  Reader& reader = readers_.at(subject);
  reader.running = false;
  if (keep_earlier) {
    for (const auto& [key, current] : reader.keys) key->second.listening.insert(&reader);
    for (const auto& [search, current] : reader.searches) search->second.audience.listening.insert(&reader);
  } else {
    drop_reads(reader, false);
  }
  for (const auto& [location, version] : std::exchange(reader.seen, {})) {
    if (version_now(location) != version) return location;
  }
  return std::nullopt;
}

void Tracker::forget(const Subject& subject) {
  const auto found = readers_.find(subject);
  if (found == readers_.end()) return;
  drop_reads(found->second, true);
  readers_.erase(found);
}

Tracker::Concerned Tracker::changed(SourceId source, const Delta& change) {
  const Location location{source, change.key()};
  Concerned concerned;
  const auto tell = [&](Audience& audience, const auto& has_read) {
    const bool wide = audience.size > widest_fresh_fan_out;
    concerned.wide |= wide;
    std::erase_if(audience.listening, [&](Reader* reader) {
      if (!reader->running) {
        concerned.subjects.insert(*reader->subject);
        return wide;
      }
      if (has_read(*reader)) note_change(reader->seen, location, change);
      return false;
    });
  };
  if (const auto entry = keys_.find(location); entry != keys_.end()) {
    tell(entry->second, [&](const Reader& reader) { return reader.keys.at(&*entry); });
  }
  const auto visit = [&](Searches::value_type& search) {
    tell(search.second.audience, [&](const Reader& reader) { return reader.searches.at(&search); });
  };
  if (change.before) for_each_matching(source, *change.before, visit);
  if (change.after) for_each_matching(source, *change.after, visit);
  concerned.wide |= concerned.subjects.size() > widest_fresh_fan_out;
  return concerned;
}

Tracker::Dependencies Tracker::dependencies(const Subject& subject) const {
  Dependencies found;
  const auto reader = readers_.find(subject);
  if (reader == readers_.end()) return found;
  for (const auto& [key, current] : reader->second.keys) found.keys.push_back(key->first);
  for (const auto& [search, current] : reader->second.searches) {
    const SearchId& id = search->first;
    found.searches.push_back({id.source, {id.namespace_, id.term, search->second.labels}});
  }
  return found;
}

void Tracker::drop_reads(Reader& reader, bool all) {
  std::erase_if(reader.keys, [&](const auto& read) {
    if (read.second && !all) return false;
    auto& [location, audience] = *read.first;
    audience.listening.erase(&reader);
    if (--audience.size == 0) keys_.erase(keys_.find(location));
    return true;
  });
  std::erase_if(reader.searches, [&](const auto& read) {
    if (read.second && !all) return false;
    auto& [id, search] = *read.first;
    search.audience.listening.erase(&reader);
    if (--search.audience.size > 0) return true;
    if (id.term && --index_ids_.at({id.source, id.term->index_id}) == 0)
      index_ids_.erase({id.source, id.term->index_id});
    searches_.erase(searches_.find(id));
    return true;
  });
}

void Tracker::for_each_matching(SourceId source, const Record& record,
                                const std::function<void(Searches::value_type&)>& visit) {
  const auto visit_group = [&](const std::optional<IndexEntry>& term, const std::string& namespace_) {
    for (auto at = searches_.lower_bound({source, term, namespace_}); at != searches_.end(); ++at) {
      if (at->first.source != source || at->first.term != term || at->first.namespace_ != namespace_) break;
      if (at->second.labels.matches(*record.labels)) visit(*at);
    }
  };
  const auto visit_term = [&](const std::optional<IndexEntry>& term) {
    visit_group(term, "");
    if (!record.key.namespace_.empty()) visit_group(term, record.key.namespace_);
  };
  visit_term(std::nullopt);
  for (auto at = index_ids_.lower_bound({source, {}}); at != index_ids_.end() && at->first.first == source; ++at) {
    const IndexId& index_id = at->first.second;
    for (std::string& value : record.values(index_id)) visit_term(IndexEntry{index_id, std::move(value)});
  }
}

}  // namespace skeg::detail
