#pragma once

#include "support/system/descriptor.hpp"

namespace skeg::harness {

/// Lets a command return while its work goes on, as a control plane dies with the process that started it.
class Detached {
 public:
  /// Forks, so no thread may have been started. Only the child returns. The parent passes on SIGINT and SIGTERM, and
  /// exits with the code given to `release`, or else with the child's own.
  Detached();

  /// Lets the parent exit, and gives up its terminal or pipes.
  void release(int exit_code);

 private:
  detail::Descriptor to_parent_;
};

}  // namespace skeg::harness
