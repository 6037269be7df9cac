#include "testing/explorer/collector.hpp"

#include <algorithm>

#include <skeg/model/codec.hpp>

namespace skeg::detail {
namespace {

class Collector {
 public:
  Collector(const Client& admin, const std::vector<LedgerObject>& objects) : admin_(admin), objects_(objects) {
    for (const LedgerObject& object : objects) all_.push_back(decode<ObjectMeta>(object.content.at("metadata")));
  }

  bool delete_in_background(const std::set<std::string>& gone) const {
    bool progressed = false;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      if (all_[i].ownerReferences.empty() || is_going(i) || !references_without(i, gone).empty()) continue;
      admin_.of(objects_[i].resource).remove(objects_[i].key);
      progressed = true;
    }
    return progressed;
  }

  /// A dependant goes, or is set free if it has another owner, and an owner without dependants that block it follows.
  bool delete_in_foreground() const {
    const std::string finalizer = "foregroundDeletion";
    std::set<std::string> waiting = held_by(finalizer);
    bool progressed = false;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      const Json staying = references_without(i, waiting);
      if (is_going(i) || staying.size() == all_[i].ownerReferences.size()) continue;
      if (staying.empty()) {
        admin_.of(objects_[i].resource).remove(objects_[i].key, {.propagation = Propagation::foreground});
      } else {
        set_metadata(i, "ownerReferences", staying);
      }
      progressed = true;
    }
    for (const ObjectMeta& metadata : all_) {
      for (const OwnerReference& owner : metadata.ownerReferences) {
        if (owner.blockOwnerDeletion.value_or(false)) waiting.erase(owner.uid);
      }
    }
    return release(waiting, finalizer) || progressed;
  }

  /// The dependants lose their references, and then the owner its finalizer.
  bool orphan() const {
    const std::string finalizer = "orphan";
    const std::set<std::string> waiting = held_by(finalizer);
    for (std::size_t i = 0; i < all_.size(); ++i) {
      const Json staying = references_without(i, waiting);
      if (staying.size() != all_[i].ownerReferences.size()) set_metadata(i, "ownerReferences", staying);
    }
    return release(waiting, finalizer);
  }

 private:
  bool is_going(std::size_t i) const { return !all_[i].deletionTimestamp.empty(); }

  std::set<std::string> held_by(const std::string& finalizer) const {
    std::set<std::string> uids;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      if (is_going(i) && std::ranges::count(all_[i].finalizers, finalizer) > 0) uids.insert(all_[i].uid);
    }
    return uids;
  }

  Json references_without(std::size_t i, const std::set<std::string>& uids) const {
    Json staying = Json::array();
    for (const OwnerReference& owner : all_[i].ownerReferences) {
      if (!uids.contains(owner.uid)) staying.push_back(encode(owner));
    }
    return staying;
  }

  bool release(const std::set<std::string>& uids, const std::string& finalizer) const {
    for (std::size_t i = 0; i < all_.size(); ++i) {
      if (!uids.contains(all_[i].uid)) continue;
      std::vector<std::string> finalizers = all_[i].finalizers;
      std::erase(finalizers, finalizer);
      set_metadata(i, "finalizers", finalizers);
    }
    return !uids.empty();
  }

  // A real collector may be at work too, and have removed the object.
  void set_metadata(std::size_t i, const char* field, const Json& value) const {
    const Json patch{{"metadata", {{field, value}}}};
    send_if_present(
        admin_, {.resource = objects_[i].resource, .verb = Verb::patch, .key = objects_[i].key, .body = patch.dump()});
  }

  const Client& admin_;
  const std::vector<LedgerObject>& objects_;
  std::vector<ObjectMeta> all_;
};

}  // namespace

bool run_collector(const Client& admin, const std::vector<LedgerObject>& objects, const std::set<std::string>& gone) {
  const Collector collector(admin, objects);
  return collector.orphan() || collector.delete_in_background(gone) || collector.delete_in_foreground();
}

}  // namespace skeg::detail
