// No value of a Secret reaches a condition, an Event or the log, however the pass came by it.

#include "rig.hpp"

namespace skeg::test {
namespace {

using ::testing::AllOf;
using ::testing::Not;

class SecretValues : public Rig {
 protected:
  SecretValues() {
    admin.create(Secret{.metadata = {.name = "login"}, .data = {{"pin", "79172"}, {"password", "correct horse"}}});
    set_log_sink([this](const LogRecord& record) {
      const std::scoped_lock lock(mutex_);
      log_.append(record.message).append("\n");
    });
  }
  ~SecretValues() override { set_log_sink({}); }

  std::string log() {
    const std::scoped_lock lock(mutex_);
    return log_;
  }

 private:
  std::mutex mutex_;
  std::string log_;
};

TEST_F(SecretValues, AreMaskedWhenShortOrInsideBase64) {
  control<Thing>([](const Thing& thing, Pass<Thing>& pass) -> Outcome {
    const std::string& way = thing.metadata.name;
    if (way == "cached") pass.get<Secret>("login");
    if (way == "live") pass.client().get<Secret>("login");
    if (way == "listed") std::ignore = pass.client().list<Secret>().to_vector();
    const std::string text = "login failed with 79172 and correct horse, as Basic YWRtaW46Y29ycmVjdCBob3JzZQ==";
    pass.log().info("{}", text);
    throw Error(text);
  }).reads<Secret>();
  for (const char* way : {"cached", "live", "listed"}) create(way);
  start();
  for (const char* way : {"cached", "live", "listed"}) {
    ASSERT_TRUE(reports(way, "login failed"));
    EXPECT_EQ(condition(way).message, "login failed with [secret] and [secret], as Basic [secret]") << way;
  }
  EXPECT_THAT(log(), AllOf(HasSubstr("login failed"), Not(HasSubstr("79172")), Not(HasSubstr("horse")),
                           Not(HasSubstr("YWRt"))));
}

TEST_F(SecretValues, AreMaskedInTheReconcilersOwnConditionsWithoutAWriteEachPass) {
  control<Thing>([](const Thing&, Pass<Thing>& pass) {
    const std::string token = pass.client().create_token("default").value;
    const std::string pin = pass.get<Secret>("login")->data.at("pin").str();
    pass.status().conditions.set(
        {.message = "refused " + pin + " and " + token, .reason = "Refused", .status = "False", .type = "Ready"});
    return done();
  })
      .reads<Secret>()
      .own_conditions();
  create("a");
  start();
  ASSERT_TRUE(reports("a", "refused"));
  EXPECT_EQ(condition("a").message, "refused [secret] and [secret]");
  const std::string version = thing("a").metadata.resourceVersion;
  start();
  ASSERT_TRUE(has_passes("a", 2));
  EXPECT_EQ(thing("a").metadata.resourceVersion, version);
}

}  // namespace
}  // namespace skeg::test
