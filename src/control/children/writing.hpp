#pragma once

#include <map>
#include <set>
#include <string>

#include "control/pass/fingerprinter.hpp"
#include "control/pass/notices.hpp"
#include "control/pass/primary.hpp"
#include "control/pass/reader.hpp"
#include "control/pass/timer.hpp"

namespace skeg::detail {

struct Writing;

/// The calls to `contribute` that a pass has made for one object.
struct Contributions {
  const Writing* writing = nullptr;
  const Binding* binding = nullptr;
  Key key{};
  unsigned count = 0;
};

/// What a pass has done to other objects, in any cluster.
struct Handled {
  std::set<ObjectId> kept{};     ///< Applied, created once, contributed to or kept.
  std::set<std::string> tied{};  ///< The UIDs of children whose marks it has brought up to date.
  std::map<ObjectId, Contributions> contributions{};
};

/// The parts of a pass that a whole write needs, with the rights of one identity. Each step gets only its own.
struct Writing {
  Reader& reader;
  Primary& owner;
  Handled& handled;
  WriteGuard& guard;
  Timer& timer;
  const Notices& notices;
  const Fingerprint& fingerprint;

  const Client& client() const { return reader.client(); }
  bool is_elsewhere() const { return !reader.cluster().empty(); }
  Key qualified(Key key) const { return detail::qualified(reader.cluster(), std::move(key)); }
  ObjectId id_of(const Resource& resource, Key key) const { return {resource.full_name(), qualified(std::move(key))}; }
};

}  // namespace skeg::detail
