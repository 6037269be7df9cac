#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <variant>

#include "net/failure.hpp"
#include "net/link/loop.hpp"
#include "support/system/descriptor.hpp"

namespace skeg::detail {

struct HostPort {
  /// A name, or an IP address without brackets.
  std::string host{};
  std::uint16_t port{};
};

/// Looks a name up and connects to the first of its addresses that answers. It has no time limit, but destroying it
/// never waits. Make and destroy it under the loop's lock.
class Dial {
 public:
  using Result = std::variant<Descriptor, NetFailure>;

  /// `on_result` is called once, as an event of the loop.
  Dial(const std::shared_ptr<Loop>& loop, const HostPort& target, std::function<void(Result)> on_result);
  ~Dial();
  Dial(const Dial&) = delete;
  Dial& operator=(const Dial&) = delete;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace skeg::detail
