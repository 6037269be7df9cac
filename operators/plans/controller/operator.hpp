#pragma once

#include <string>

#include <skeg/host/operator.hpp>

#include "tenancy/accounts.hpp"

namespace skeg::plans {

/// The flags of skeg-plans beyond those of every operator.
struct Settings {
  tenancy::Accounts accounts{};
  /// `--pipe-image`: for the container from which a Pipe's files are read. It needs `sh`, `sleep`, `stat` and `tar`.
  std::string pipe_image = "busybox";
};

/// skeg-plans. `make_operator().manifests({"--image", image, "--namespace", home})` gives all that installs it.
skeg::Operator make_operator(Settings settings = {});

}  // namespace skeg::plans
