#pragma once

#include <functional>
#include <memory>

#include "net/link/loop.hpp"
#include "support/system/descriptor.hpp"

namespace skeg::detail {

/// A listening socket on a loop. Use and destroy it under the loop's lock.
class Listener {
 public:
  /// After an `accept` that gave nothing, `on_waiting` is called when it is worth another try.
  Listener(Loop& loop, Descriptor socket, std::function<void()> on_waiting);
  ~Listener();
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  /// The next waiting connection, or none.
  Descriptor accept();

 private:
  struct State;
  std::shared_ptr<State> state_;
  LoopTimer retry_;
};

}  // namespace skeg::detail
