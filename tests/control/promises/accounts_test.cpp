// What a pass does as a ServiceAccount, and what it sees of kinds that it has not declared.

#include "rig.hpp"

namespace skeg::test {
namespace {

class Accounts : public Rig {
 protected:
  void grant(const std::string& verb) {
    cluster().kubectl({"-n", home, "create", "role", verb, "--verb=get," + verb, "--resource=configmaps"});
    cluster().kubectl(
        {"-n", home, "create", "rolebinding", verb, "--role=" + verb, "--serviceaccount=" + home + ":robot"});
  }

  Controller<Thing> own_by_label_as_robot() {
    return control<Thing>([](const Thing& thing, Pass<Thing>& pass) {
             pass.as("robot").apply(config_map(thing.metadata.name, "1"), {.owner = Owner::label});
             return done();
           })
        .owns<ConfigMap>();
  }
};

TEST_F(Accounts, ChildrenByLabelAreDeletedWithTheAccountsRights) {
  own_by_label_as_robot().deletes_as([](const Thing&) { return Key("robot"); });
  grant("create,patch");
  create("a");
  start();
  ASSERT_TRUE(becomes_ready("a"));
  admin.remove<Thing>("a");
  ASSERT_TRUE(reports("a", ":robot\" cannot delete"));
  EXPECT_EQ(config_value("a"), "1");
  grant("delete");
  EXPECT_TRUE(goes("a"));
  EXPECT_EQ(config_value("a"), "absent");
}

TEST_F(Accounts, AChildByLabelIsRefusedIfOnlyTheOperatorCouldDeleteIt) {
  own_by_label_as_robot();
  grant("create,patch");
  create("a");
  start();
  ASSERT_TRUE(reports("a", "add .deletes_as("));
  EXPECT_EQ(config_value("a"), "absent");
}

TEST_F(Accounts, MetadataOfUndeclaredKindsIsReadFromACacheAndTracked) {
  control<Thing>([](const Thing&, Pass<Thing>& pass) {
    pass.apply(decode<Object>(encode(config_map("child", "1"))));
    const Resource kind = pass.child_kinds().at(0);
    std::optional<ObjectMeta> other = pass.get_metadata<ConfigMap>("other");
    pass.status().seen = pass.of(kind).owned_metadata().at(0).name + " " + (other ? other->labels["x"] : "absent") +
                         " " + std::to_string(pass.of(kind).list_metadata({.labels = "x"}).size());
    return done();
  });
  create("a");
  start();
  ASSERT_TRUE(sees("a", "child absent 0"));
  put_config("other", "1", {{"x", "y"}});
  EXPECT_TRUE(sees("a", "child y 1"));
  EXPECT_THAT(relay.requests([](const RelayedRequest& request) { return request.name == "other"; }), IsEmpty());
}

TEST_F(Accounts, MetadataIsOnlyForAnAccountThatMayReadIt) {
  control<Thing>([](const Thing& thing, Pass<Thing>& pass) {
    pass.apply(config_map(thing.metadata.name, "1"));
    pass.get_metadata<ConfigMap>("other");  // So the kind is watched.
    Access robot = pass.as("robot");
    const std::string& call = thing.metadata.name;
    pass.status().seen = call == "get"    ? robot.get_metadata<ConfigMap>("other").value().name
                         : call == "list" ? robot.list_metadata<ConfigMap>({.labels = "x"}).at(0).name
                                          : robot.owned_metadata<ConfigMap>().at(0).name;
    return done();
  }).owns<ConfigMap>();
  put_config("other", "1", {{"x", "y"}});
  for (const char* call : {"get", "list", "owned"}) create(call);
  start();
  for (const char* call : {"get", "list", "owned"}) {
    ASSERT_TRUE(has_passes(call, 1));
    ASSERT_EQ(thing(call).status.seen, "") << call;
    EXPECT_TRUE(reports(call, ":robot\" cannot ")) << call;
  }
  grant("list");
  EXPECT_TRUE(sees("get", "other") && sees("list", "other") && sees("owned", "owned"));
}

TEST_F(Accounts, ADeniedAccountStartsNoWatch) {
  control<Thing>([](const Thing&, Pass<Thing>& pass) {
    Access secrets = pass.as("nobody").of(resource_of<Secret>());
    const Object secret{.apiVersion = "v1", .kind = "Secret", .metadata = {.name = "s"}};
    const std::vector<std::function<void()>> calls{
        [&] { secrets.get("s"); },        [&] { secrets.list(); },
        [&] { secrets.owned(); },         [&] { secrets.get_metadata("s"); },
        [&] { secrets.list_metadata(); }, [&] { secrets.owned_metadata(); },
        [&] { secrets.apply(secret); },   [&] { secrets.contribute(secret); },
        [&] { secrets.remove("s"); },     [&] { secrets.create_once<Object>("s", [&] { return Object(secret); }); }};
    pass.status().count = 0;
    for (const auto& call : calls) {
      try {
        call();
      } catch (const ApiError& error) {
        pass.status().count += error.code() == 403 ? 1 : 0;
      }
    }
    return done();
  });
  create("a");
  start();
  ASSERT_TRUE(becomes_ready("a"));
  EXPECT_EQ(thing("a").status.count, 10);
  EXPECT_THAT(
      relay.requests([](const RelayedRequest& request) { return request.watch && request.resource == "secrets"; }),
      IsEmpty());
}

}  // namespace
}  // namespace skeg::test
