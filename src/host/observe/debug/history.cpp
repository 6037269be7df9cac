#include "host/observe/debug/history.hpp"

#include <algorithm>
#include <set>

namespace skeg::detail {
namespace {

constexpr std::size_t allocation_overhead = 32;

Reconciled object_of(const PassReport& report) { return {report.key.name, report.key.namespace_, report.controller}; }

std::size_t size_of(const PackedReport& pass) { return sizeof pass + pass.size() + allocation_overhead; }

std::size_t size_of(const Reconciled& object) {
  return object.name.size() + object.namespace_.size() + object.controller.size() + 3 * allocation_overhead;
}

bool ran_hot(const std::vector<PackedReport>& passes, std::chrono::system_clock::time_point time) {
  return passes.size() == PassHistory::passes_per_object &&
         std::chrono::abs(time - passes.back().started()) < PassHistory::hot_window;
}

}  // namespace

bool ObjectHistory::is_hot(std::chrono::system_clock::time_point time) const { return ran_hot(passes, time); }

void PassHistory::pass_started(const PassReport& report) {
  auto copy = std::make_shared<const PassReport>(report);
  const std::scoped_lock lock(mutex_);
  running_[object_of(report)] = std::move(copy);
}

void PassHistory::pass_ended(const PassReport& report) {
  Reconciled object = object_of(report);
  PackedReport pass(report);
  const std::scoped_lock lock(mutex_);
  running_.erase(object);

  const auto [slot, is_new] = entries_.try_emplace(std::move(object));
  Entry& entry = slot->second;
  if (!is_new) unshelve(entry);
  // A successor of the same name starts afresh.
  if (is_new || entry.passes.front().uid() != report.uid) {
    entry = {.bytes = sizeof(Slot) + 2 * allocation_overhead + size_of(slot->first)};
  }
  if (entry.passes.size() == passes_per_object) {
    entry.bytes -= size_of(entry.passes.back());
    entry.passes.pop_back();
  }
  entry.bytes += size_of(pass);
  entry.passes.insert(entry.passes.begin(), std::move(pass));
  entry.gone = false;
  ++entry.count;
  entry.failures_in_a_row = is_failure(report.result) ? entry.failures_in_a_row + 1 : 0;
  entry.troubled = entry.failures_in_a_row > 0 || ran_hot(entry.passes, report.started);
  shelve(*slot);
  evict();
}

void PassHistory::object_gone(const std::string& controller, const Key& key) {
  const std::scoped_lock lock(mutex_);
  const auto slot = entries_.find({key.name, key.namespace_, controller});
  if (slot == entries_.end()) return;
  Entry& entry = slot->second;
  unshelve(entry);
  entry.gone = true;
  entry.troubled = false;
  shelve(*slot);
  if (gone_.slots.size() > deleted_objects) drop_oldest(gone_);
}

void PassHistory::shelve(Slot& slot) {
  Entry& entry = slot.second;
  Shelf& shelf = shelf_of(entry);
  entry.place = shelf.slots.insert(shelf.slots.begin(), &slot);
  shelf.bytes += entry.bytes;
}

void PassHistory::unshelve(const Entry& entry) {
  Shelf& shelf = shelf_of(entry);
  shelf.slots.erase(entry.place);
  shelf.bytes -= entry.bytes;
}

void PassHistory::evict() {
  while (calm_.bytes + troubled_.bytes + gone_.bytes > limit_) {
    Shelf& fuller = troubled_.bytes > calm_.bytes ? troubled_ : calm_;
    drop_oldest(gone_.bytes > fuller.bytes ? gone_ : fuller);
  }
}

void PassHistory::drop_oldest(Shelf& shelf) {
  const auto slot = entries_.find(shelf.slots.back()->first);
  unshelve(slot->second);
  entries_.erase(slot);
}

ObjectHistory PassHistory::snapshot(const Reconciled& object) const {
  ObjectHistory history{.object = object};
  if (const auto slot = entries_.find(object); slot != entries_.end()) {
    history.passes = slot->second.passes;
    history.count = slot->second.count;
    history.failures_in_a_row = slot->second.failures_in_a_row;
  }
  if (const auto running = running_.find(object); running != running_.end()) history.running = running->second;
  return history;
}

std::vector<ObjectHistory> PassHistory::named(const std::string& name) const {
  std::set<Reconciled> objects;
  const auto gather = [&](const auto& map) {
    for (auto at = map.lower_bound({name}); at != map.end() && at->first.name == name; ++at) objects.insert(at->first);
  };
  const std::scoped_lock lock(mutex_);
  gather(entries_);
  gather(running_);
  std::vector<ObjectHistory> found;
  found.reserve(objects.size());
  for (const Reconciled& object : objects) found.push_back(snapshot(object));
  return found;
}

std::vector<ObjectHistory> PassHistory::notable() const {
  std::vector<ObjectHistory> found;
  const std::scoped_lock lock(mutex_);
  found.reserve(troubled_.slots.size() + running_.size());
  for (const Slot* slot : troubled_.slots) found.push_back(snapshot(slot->first));
  for (const auto& [object, pass] : running_) {
    const auto slot = entries_.find(object);
    if (slot == entries_.end() || !slot->second.troubled) found.push_back(snapshot(object));
  }
  return found;
}

std::vector<ObjectHistory> PassHistory::recent(std::string_view text, std::size_t count) const {
  std::vector<ObjectHistory> found;
  const std::scoped_lock lock(mutex_);
  for (const Shelf* shelf : {&calm_, &troubled_, &gone_}) {
    const std::size_t enough = found.size() + count;
    for (auto at = shelf->slots.begin(); at != shelf->slots.end() && found.size() < enough; ++at) {
      const Reconciled& object = (*at)->first;
      if (object.key().str().find(text) != std::string::npos) found.push_back(snapshot(object));
    }
  }
  std::ranges::sort(found, std::ranges::greater{},
                    [](const auto& history) { return history.passes.front().started(); });
  found.resize(std::min(found.size(), count));
  return found;
}

std::size_t PassHistory::bytes() const {
  const std::scoped_lock lock(mutex_);
  return calm_.bytes + troubled_.bytes + gone_.bytes;
}

}  // namespace skeg::detail
