#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include <skeg/control/detail/controller_spec.hpp>

#include "control/sources/hub.hpp"

namespace skeg::detail {

/// The caches through which a controller sees one kind.
struct Binding {
  KindInfo kind;
  std::vector<WatchSource*> sources{};  ///< One for each namespace, in order, or one for all.
  const Use* use = nullptr;             ///< Null for the controller's own kind, and for a kind found at run time.

  /// Throws `UsageError` for a namespace that is not watched.
  WatchSource& source_for(const std::string& namespace_) const;
};

/// Turns a controller's declarations into sources.
class Bindings {
 public:
  /// `namespaces` is empty to watch all.
  Bindings(const ControllerSpec& spec, Hub& hub, std::vector<std::string> namespaces);

  const Binding& primary() const { return primary_; }
  const std::deque<Binding>& declared() const { return declared_; }

  /// What the engine needs to know of the controller.
  Engine::Controller policy() const;
  std::vector<WatchSource*> sources() const;

  /// Throws `UsageError`, naming the line to add, for a typed kind that was not declared. An untyped kind is watched
  /// from now on, and the call waits for its first list.
  const Binding& find(const KindInfo& kind, bool metadata_only, const std::stop_token& stop);

  /// Whether `find` would start to watch the metadata of this kind.
  bool is_new(const KindInfo& kind);

  /// The name of one of this controller's indexes within a shared source.
  std::string index_name(const std::string& name) const { return spec_.name + "/" + name; }

 private:
  Binding bind(const KindInfo& kind, const CacheOptions& options, const std::vector<std::string>& finalizers = {});
  std::string mapping_name(std::size_t number) const { return spec_.name + " mapping " + std::to_string(number); }

  const ControllerSpec& spec_;
  Hub& hub_;
  std::vector<std::string> namespaces_;
  Binding primary_;
  std::deque<Binding> declared_;

  std::mutex mutex_;
  std::deque<Binding> untyped_;
};

}  // namespace skeg::detail
