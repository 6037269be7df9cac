#include "cache/store.hpp"

#include <algorithm>

#include "model/values/version.hpp"

namespace skeg::detail {
namespace {

constexpr std::size_t deletions_remembered = 256;
constexpr std::size_t smallest_sweep = 64;

// Selectors may come from users' objects, and each index adds to the cost of every event.
constexpr std::size_t most_label_indexes = 32;

// Equal versions normally mean equal content, but a restored server hands out its versions a second time.
bool same_state(const RecordPtr& a, const RecordPtr& b) {
  if (!a || !b) return a == b;
  if (a->uid != b->uid || a->version != b->version) return false;
  const bool comparable = a->format == b->format && a->content_hash != 0 && b->content_hash != 0;
  return !comparable || a->content_hash == b->content_hash;
}

}  // namespace

RecordPtr Store::find(const Key& key) const {
  const auto found = records_.find(key);
  return found == records_.end() ? nullptr : *found;
}

std::vector<RecordPtr> Store::select(const Filter& filter) {
  const Records* candidates = &records_;
  if (const Postings* index = filter.term ? postings(filter.term->index_id) : nullptr) {
    const auto found = index->find(filter.term->value);
    if (found == index->end()) return {};
    candidates = &found->second;
  }
  std::vector<RecordPtr> selected;
  for (auto at = candidates->lower_bound(Key{filter.namespace_, ""}); at != candidates->end(); ++at) {
    if (!filter.namespace_.empty() && (*at)->key.namespace_ != filter.namespace_) break;
    if (filter.labels.matches(*(*at)->labels)) selected.push_back(*at);
  }
  return selected;
}

std::size_t Store::overlay_size() const {
  const auto is_unreported = [&](const auto& entry) { return std::ranges::count(recently_deleted_, entry.first) == 0; };
  return ahead_.size() + static_cast<std::size_t>(std::ranges::count_if(tombstones_, is_unreported));
}

std::optional<Delta> Store::observe(const Observation& observation) {
  cursor_ = observation.version;
  if (const auto ahead = ahead_.find(observation.key); ahead != ahead_.end()) {
    if (!has_reached(observation.version, ahead->second.version)) return std::nullopt;
    ahead_.erase(ahead);
  }
  return put(observation.key, tombstones_.contains(observation.uid) ? nullptr : observation.record);
}

std::optional<Delta> Store::observe_deletion(const Observation& observation) {
  std::erase(recently_deleted_, observation.uid);
  recently_deleted_.push_back(observation.uid);
  if (recently_deleted_.size() > deletions_remembered) {
    tombstones_.erase(recently_deleted_.front());
    recently_deleted_.pop_front();
  }
  return observe({.key = observation.key, .uid = observation.uid, .version = observation.version});
}

void Store::observe_bookmark(std::string version) {
  cursor_ = std::move(version);
  retire_overtaken();
}

Store::Listed Store::end_list(std::vector<RecordPtr> records, std::string version) {
  Listed listed{.rewound = precedes(version, cursor_)};
  cursor_ = std::move(version);

  // Only a reply that came in while the list was under way can know better than the list.
  std::erase_if(ahead_, [&](const auto& entry) {
    return entry.second.list_count != list_count_ || !precedes(cursor_, entry.second.version);
  });
  std::erase_if(tombstones_, [&](const auto& entry) { return entry.second != list_count_; });
  std::erase_if(records, [&](const RecordPtr& record) { return tombstones_.contains(record->uid); });

  const auto settle = [&](const Key& key, RecordPtr record) {
    if (ahead_.contains(key)) return;
    if (auto change = put(key, std::move(record))) listed.changes.push_back(std::move(*change));
  };
  std::sort(records.begin(), records.end(), ByKey{});
  std::vector<RecordPtr> missing;
  std::set_difference(records_.begin(), records_.end(), records.begin(), records.end(), std::back_inserter(missing),
                      ByKey{});
  for (const RecordPtr& record : missing) settle(record->key, nullptr);
  for (const RecordPtr& record : records) settle(record->key, record);
  return listed;
}

std::optional<Delta> Store::learn(const Observation& observation) {
  // A reply that cannot be placed among the events might be older than the view, and would then hide all later ones.
  if (!is_ordered(observation.version)) return std::nullopt;
  // At or below the cursor the view is as new already, and no later event would retire the entry.
  if (has_reached(cursor_, observation.version)) return std::nullopt;
  const RecordPtr current = find(observation.key);
  if (current && current->version == observation.version) return std::nullopt;
  const auto tombstone = tombstones_.find(observation.uid);
  const bool is_gone = tombstone != tombstones_.end();
  // The list under way is newer than the deletion, and alone can tell whether a restore has undone it.
  if (is_gone && tombstone->second != list_count_) return std::nullopt;

  Ahead& ahead = ahead_[observation.key];
  if (precedes(observation.version, ahead.version)) return std::nullopt;
  ahead = {.version = observation.version, .list_count = list_count_};
  if (ahead_.size() > 2 * ahead_sweep_size_ + smallest_sweep) retire_overtaken();
  return put(observation.key, is_gone ? nullptr : observation.record);
}

std::optional<Delta> Store::mark_deleted(const Key& key, const std::string& uid) {
  const RecordPtr current = find(key);
  tombstones_[uid] = list_count_;
  if (!current || current->uid != uid) return std::nullopt;
  std::erase(recently_deleted_, uid);  // It had only left the selector; its deletion is still to be reported.
  return put(key, nullptr);
}

std::optional<Delta> Store::put(const Key& key, RecordPtr record) {
  auto place = records_.lower_bound(key);
  const bool is_held = place != records_.end() && (*place)->key == key;
  Delta change{.before = is_held ? *place : nullptr, .after = std::move(record)};
  if (change.before == change.after) return std::nullopt;

  if (change.before) {
    place = records_.erase(place);
    for (auto& [index_id, index] : indexes_) {
      for (const std::string& value : change.before->values(index_id)) {
        const auto posting = index.find(value);
        if (posting == index.end()) continue;
        posting->second.erase(change.before);
        if (posting->second.empty()) index.erase(posting);
      }
    }
  }
  if (change.after) {
    records_.insert(place, change.after);
    for (auto& [index_id, index] : indexes_) {
      for (const std::string& value : change.after->values(index_id)) index[value].insert(change.after);
    }
  }
  // The watch's packed copy of a version that a reply gave replaces it without a word.
  if (same_state(change.before, change.after)) return std::nullopt;
  return change;
}

const Store::Postings* Store::postings(const IndexId& index_id) {
  if (index_id.kind == IndexId::Kind::labels && indexes_.size() >= most_label_indexes && !indexes_.contains(index_id)) {
    return nullptr;
  }
  const auto [index, is_new] = indexes_.try_emplace(index_id);
  if (is_new) {
    for (const RecordPtr& record : records_) {
      for (const std::string& value : record->values(index_id)) index->second[value].insert(record);
    }
  }
  return &index->second;
}

// An object outside a watch's selector gets no event of its own to retire its entry.
void Store::retire_overtaken() {
  std::erase_if(ahead_, [&](const auto& entry) { return has_reached(cursor_, entry.second.version); });
  ahead_sweep_size_ = ahead_.size();
}

}  // namespace skeg::detail
