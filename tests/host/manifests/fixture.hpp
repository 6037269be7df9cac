#pragma once

#include <memory>
#include <string>
#include <vector>

#include <skeg/control/controller.hpp>
#include <skeg/testing/cluster.hpp>

#include "host/operator_spec.hpp"
#include "support/deployed.hpp"

namespace skeg::test {

inline const testing::Cluster& strict_cluster() {
  static const testing::Cluster instance{{.api_server_flags = {strict_owners}, .controller_manager = false}};
  return instance;
}

template <class T>
Controller<T> add_controller(detail::OperatorSpec& spec) {
  auto controller = std::make_shared<detail::ControllerSpec>(spec.name, detail::kind_info<T>());
  spec.controllers.push_back(controller);
  return Controller<T>(controller, [](const T&, Pass<T>&) { return done(); });
}

}  // namespace skeg::test
