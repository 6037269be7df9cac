// The operator that tracing_test.cpp runs. It is a program because the OTEL_ variables belong to a process.

#include <stdexcept>
#include <string>

#include <skeg/k8s/core/v1.hpp>
#include <skeg/skeg.hpp>

using skeg::k8s::core::v1::ConfigMap;
using skeg::k8s::core::v1::Secret;

int main(int argc, char** argv) {
  skeg::Operator op{"traced-operator"};
  op.export_traces();
  op.control<ConfigMap>([](const ConfigMap& map, skeg::Pass<ConfigMap>& pass) {
    if (map.data.contains("secret")) {
      const auto secret = pass.client().get<Secret>(map.data.at("secret"));
      throw std::runtime_error("cannot use " + secret.value().data.at("password").str());
    }
    if (map.data.contains("huge")) throw std::runtime_error(std::string(5'000'000, 'x'));
    pass.client().get<ConfigMap>("absent");
    pass.client().patch<ConfigMap>(map.metadata.name, skeg::Patch::merge({{"data", {{"seen", "yes"}}}}));
    return skeg::done();
  });
  return op.main(argc, argv);
}
