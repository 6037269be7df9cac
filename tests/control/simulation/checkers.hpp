#pragma once

#include "pass_checker.hpp"

namespace skeg::simulation {

/// The three checkers, each of which builds on those before it.
struct Checkers {
  Checkers(World& world, const Server& server)
      : sources(world), caches(world, server, sources), passes(world, sources, caches) {}

  /// Call after each step.
  void check() {
    sources.check();
    caches.check();
    passes.check();
  }

  SourceChecker sources;
  CacheChecker caches;
  PassChecker passes;
};

}  // namespace skeg::simulation
