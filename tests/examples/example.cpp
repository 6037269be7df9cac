#include "example.hpp"

#include <skeg/model/yaml.hpp>

#include "support/deployed.hpp"

namespace skeg::test {

testing::Cluster& example_cluster() {
  const auto crd_of_program = [](const char* name) {
    return parse_yaml(testing::Process({program_path(name), "crds"}).wait().output, name).at(0);
  };
  static testing::Cluster cluster({.crds = {crd_of_program("website-operator"), crd_of_program("widget-operator"),
                                            crd_of_program("bucket-operator")},
                                   .api_server_flags = {strict_owners},
                                   .audit = true,
                                   .kubelet = testing::KubeletOptions{}});
  return cluster;
}

void Example::start(const testing::ProcessOptions& options, bool all_namespaces) {
  stop();
  process = deployed(example_cluster(), program_,
                     all_namespaces ? std::vector<std::string>{} : std::vector{"--watch-namespace=" + home}, options);
}

void Example::stop() {
  if (!process) return;
  process->signal(SIGTERM);
  const testing::ProcessResult result = std::exchange(process, std::nullopt)->wait();
  EXPECT_EQ(result.exit_code, 0) << result.errors;
  EXPECT_THAT(result.errors, ::testing::Not(HasSubstr("forbidden")));
}

void Example::put(const std::string& name, const Json& spec) const {
  objects().patch(name, Patch::apply({{"spec", spec}}));
}

Json Example::status(const std::string& name) const {
  return objects().get(name).value().fields.value("status", Json::object());
}

bool Example::becomes_ready(const std::string& name) const {
  return eventually([&] {
    const Object object = objects().get(name).value();
    return object.fields.contains("status") && readiness(object).is_done();
  });
}

}  // namespace skeg::test
