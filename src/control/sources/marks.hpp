#pragma once

#include <string>

// What the runtime stores on objects. Later releases must go on reading these. `owner_label`, `owner_annotation` and
// `notes_manager` belong here too, but the cache looks for them.
namespace skeg::detail {

/// On a child: the controller that made it.
inline const std::string controller_annotation = "skeg.dev/controller";

/// On a child: its own kind, namespace and name, which a copy's are not.
inline const std::string child_annotation = "skeg.dev/child";

/// On a child: a digest of what was last applied.
inline const std::string applied_annotation = "skeg.dev/applied";

/// On a Job: the `ttlSecondsAfterFinished` that it gets once its outcome is noted, and a digest of its work.
inline const std::string expiry_annotation = "skeg.dev/expiry";

/// On such a Job: the time to live that it has been given.
inline const std::string expiring_annotation = "skeg.dev/expiring";

/// On an owner that has children by label.
inline std::string children_finalizer(const std::string& controller) { return "skeg.dev/children." + controller; }

/// On an owner that holds a finalizer: which deployment of the controller selected it last.
inline std::string selection_annotation(const std::string& controller) { return "skeg.dev/selection." + controller; }

/// On an owner: the kinds of its untyped children, as "apps/v1/Deployment,v1/Service". See `note_kind`.
inline std::string kinds_annotation(const std::string& controller) { return "skeg.dev/kinds." + controller; }

/// On an owner: where it has children in other clusters, as "CLUSTER:NAMESPACE:apps/v1/Deployment:UID". The UID is the
/// owner's when it made them, which tells its own from those of a namesake in another cluster, also after a restore.
inline std::string places_annotation(const std::string& controller) { return "skeg.dev/places." + controller; }

/// On an owner: its Jobs that have finished and may be gone, as "NAMESPACE/NAME:DIGEST:Complete:1". In another cluster
/// the namespace is "CLUSTER@NAMESPACE".
inline std::string finished_annotation(const std::string& controller) { return "skeg.dev/finished." + controller; }

}  // namespace skeg::detail
