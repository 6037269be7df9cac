#pragma once

#include <optional>
#include <set>
#include <string>

#include <skeg/control/access.hpp>

// Whose an object is, by its metadata alone. No I/O.
//
// A child is tied to its owner by a reference or a label, which hold a UID. A restore from backup changes every UID and
// drops references, so a child also has a mark that names its owner and itself. Names are unique, so the owner of that
// name is the only one that the child can have.
namespace skeg::detail {

/// The object being reconciled, as its children know it.
struct Parent {
  const std::string& controller;
  const Resource& resource;
  const Key& key;
  const std::string& uid;
  bool is_own_kind = false;
  /// In another cluster a name is not enough, since a third may have an owner of that name. These are the UIDs that the
  /// parent had when it made children there.
  std::optional<std::set<std::string>> earlier_uids{};
};

/// "Deployment.apps/shop/web", as marks spell a name.
std::string name_in_mark(const Resource& resource, const Key& key);

/// Whether the object goes with the parent, whichever controller made it. A copy of a child does not.
bool is_child(const Parent& parent, const Resource& resource, const ObjectMeta& object);

/// Whether it carries the name of the parent's controller.
bool is_made_by(const Parent& parent, const ObjectMeta& object);

/// Whether it has lost the reference that it had to this very parent. That is how the garbage collector orphans a
/// child, and how a person keeps one from going with its owner, so it is then no child.
bool has_lost_reference(const Parent& parent, const Resource& resource, const ObjectMeta& child);

/// Throws `OwnershipError`, naming the holder, unless a pass that asks for the object by name may write it.
void claim(const Parent& parent, const Resource& resource, const ObjectMeta& object, const ChildOptions& options);

/// The way of owning that its marks or ties show, if any.
std::optional<Owner> ownership_of(const ObjectMeta& child);

/// Adds the owner reference or label, and the controller's name, to the metadata of a body.
void add_ties(const Parent& parent, const Resource& resource, const Key& key, Owner owner, Json& metadata);

/// Adds the names of the owner and of the child itself.
void add_marks(const Parent& parent, const Resource& resource, const Key& key, Owner owner, Json& metadata);

/// The members of `metadata`, as a merge patch, that bring a child's ties and marks up to date; null if they are.
Json changes_to_marks(const Parent& parent, const Resource& resource, const ObjectMeta& child, Owner owner);

}  // namespace skeg::detail
