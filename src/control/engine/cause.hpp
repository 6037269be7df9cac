#pragma once

#include <cstddef>

#include <skeg/model/key.hpp>

namespace skeg::detail {

/// One watch and its store, numbered from zero.
using SourceId = std::size_t;

/// One controller, numbered from zero.
using ControllerId = std::size_t;

/// An object as one controller reconciles it.
struct Subject {
  ControllerId controller = 0;
  Key key{};

  friend auto operator<=>(const Subject&, const Subject&) = default;
};

/// Why a pass runs. Recorded for people, and never shown to a reconciler.
struct Cause {
  enum class Kind { listed, changed, dependency, timer, period, retry, again, trigger };

  Kind kind = Kind::listed;
  SourceId source = 0;  ///< With `key`, the dependency that changed.
  Key key{};
};

}  // namespace skeg::detail
