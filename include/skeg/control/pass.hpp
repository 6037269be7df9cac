#pragma once

#include <chrono>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include <skeg/client/log.hpp>
#include <skeg/control/access.hpp>
#include <skeg/model/duration.hpp>

namespace skeg {

/// What an Event says beside its reason and note.
struct EventOptions {
  bool warning = false;              ///< Its type is Warning, in place of Normal.
  std::string action = "Reconcile";  ///< What the controller was doing, in one CamelCase word.
  std::string source{};              ///< Whom it is from. Empty means the controller's name.
  std::map<std::string, std::string> annotations{};
};

/// The part of a `Pass` that is the same for every kind, for helpers that serve several controllers.
class PassBase : public Access {
 public:
  PassBase(const PassBase&) = delete;
  PassBase& operator=(const PassBase&) = delete;

  /// When the pass began.
  std::chrono::system_clock::time_point now() const;

  /// Asks for another pass at this time at the latest. The earliest request wins. The timer holds until a later pass
  /// returns, so each pass asks for the one that it needs.
  void wake_after(Duration delay);
  void wake_at(std::chrono::system_clock::time_point time);

  /// Sends an Event about the object in the background. Repeats are folded into a series. `reason` is one CamelCase
  /// word.
  void event(const std::string& reason, const std::string& note, const EventOptions& options = {});

  /// Its lines carry the controller, the object and the pass's id.
  const Log& log() const;

  /// Fires when the operator is stopping, the pass has timed out, or this replica has lost its Lease.
  std::stop_token stop_token() const;

  /// Reads and writes with the rights of a ServiceAccount. Reads are live, yet remembered; `get_metadata` and its like
  /// are the exception.
  Access as(const Key& service_account);

  /// Reads live as `as` does, but with the operator's own rights. Only the metadata of untyped kinds is then cached.
  Access live();

  /// Sets an annotation of the object once the reconciler has returned. Unlike the status, every backup keeps it.
  void annotate(const std::string& name, std::string value);

  /// Whether the object is being deleted with `--cascade=orphan`, which asks for its children to stay. A cleanup
  /// learns that also after the garbage collector has removed the finalizer `orphan`.
  bool orphaning();

  /// The kinds that the object may have children of: those declared with `owns`, and those ever applied as `Object`.
  std::vector<Resource> child_kinds();

  /// `text` with the values of the Secrets that the pass has seen masked, for a status or a log line.
  std::string redacted(std::string text) const;

 protected:
  explicit PassBase(detail::Gateway& gateway) : Access(gateway) {}
  ~PassBase() = default;

  void* working_status() const;
};

/// One run of a reconciler for one object. For the thread that the reconciler was called on.
template <class T>
class Pass : public PassBase {
 public:
  explicit Pass(detail::Gateway& gateway) : PassBase(gateway) {}

  /// Starts as the stored status. What the pass changes is stored when it ends, also if it throws.
  auto& status()
    requires requires { &T::status; }
  {
    return *static_cast<decltype(T::status)*>(working_status());
  }
};

}  // namespace skeg
