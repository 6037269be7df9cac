// Many small objects that each expand to nearly what one may.

#include "fixture.hpp"
#include "measure/readings.hpp"

// Present only under a sanitizer, which takes several times what is used.
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();

namespace skeg::test {
namespace {

Json map_named(const std::string& name) {
  return yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}");
}

class Memory : public EitherKind {
 protected:
  /// The expansion is never sent, which keeps the test quick: a Bundle's manifest loses its status, and of a task's
  /// objects the last of a name wins.
  Json greedy(const std::string& name) const {
    if (kind == Holder::instance) {
      const Json instance = holder(kind, name, {}, "deployer");
      const std::string head = "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}";
      Json version;
      version["spec"]["templates"]["all.yaml"] =
          head + R"(, a: &a {{ repeat 500000 "x" }}, b: [{{ repeat 56 "*a," }}]})" + "\n---\n" + head + "}";
      admin.of(admin.resolve("kudo.dev/v1beta1", "OperatorVersion")).patch(name, Patch::merge(version));
      return instance;
    }
    Json source = map_named(name + "-source");
    for (int i = 0; i < 500; ++i) source["data"][std::to_string(i)] = "";
    Json copy = map_named(name);
    copy["status"] = std::vector<std::string>(800, "!{data}");
    Json bundle = holder(kind, name, {source, copy}, "deployer");
    bundle["spec"]["resources"][1]["references"] = yaml("[{name: data, resource: entry0, path: data}]");
    return bundle;
  }
};

TEST_P(Memory, StaysUnderHalfTheGeneratedLimitWhileAGreedyObjectForEachWorkerCompletes) {
  grant_to_account("deployer", anything);
  std::vector<std::string> names;
  for (int i = 0; i < 16; ++i) admin.create(decode<Object>(greedy(names.emplace_back("greedy" + std::to_string(i)))));
  deploy(kind);
  for (const std::string& name : names) ASSERT_TRUE(becomes_ready(kind, name)) << name;

  if (__sanitizer_get_current_allocated_bytes != nullptr) return;
  const long peak_mebibytes = measure::process_status(plans ? plans->process.pid() : bundles->pid(), "VmHWM") / 1024;
  RecordProperty("peak_mebibytes", static_cast<int>(peak_mebibytes));
  EXPECT_LT(peak_mebibytes, 256);
}

INSTANTIATE_TEST_SUITE_P(Of, Memory, ::testing::Values(Holder::bundle, Holder::instance),
                         [](const auto& info) { return name_of(info.param); });

}  // namespace
}  // namespace skeg::test
