#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <skeg/model/codec.hpp>

#include "fixtures.hpp"
#include "support/stored.hpp"

namespace compatibility {

/// Puts a file of `stored/` into the cluster as it was captured, and gives its objects.
inline std::vector<skeg::Object> restore(const std::string& sample) {
  return skeg::test::restore_objects(cluster(), "tests/compatibility/stored/" + sample);
}

/// What the server now holds under that object's name.
inline std::optional<skeg::Object> live(const skeg::Object& object) {
  const skeg::Client client = cluster().client();
  return client.of(client.resolve(object.apiVersion, object.kind))
      .get({object.metadata.namespace_, object.metadata.name});
}

/// Also the version must be the same, so nobody has written to it.
inline void expect_untouched(const skeg::Object& object) {
  EXPECT_EQ(skeg::encode(live(object).value()), skeg::encode(object));
}

/// Its content is as it was captured, and so are its labels and owners.
inline void expect_only_marked(const skeg::Object& object) {
  const skeg::Object now = live(object).value();
  EXPECT_EQ(now.metadata.labels, object.metadata.labels) << object.metadata.name;
  EXPECT_EQ(skeg::encode(now.metadata.ownerReferences), skeg::encode(object.metadata.ownerReferences));
  EXPECT_EQ(now.metadata.finalizers, object.metadata.finalizers) << object.metadata.name;
  for (const auto& [name, value] : object.fields.items()) {
    if (name == "status") continue;
    EXPECT_EQ(now.fields.at(name), value) << object.metadata.name;
  }
}

/// An upgrade may write once to each object.
inline void expect_no_repeats(std::vector<std::string> writes) {
  std::erase_if(writes, [](const std::string& write) { return write.find("/status ") != std::string::npos; });
  EXPECT_EQ(std::set(writes.begin(), writes.end()).size(), writes.size()) << ::testing::PrintToString(writes);
}

/// Each value by its path. Empty text is left out, as a typed object leaves it out.
inline skeg::Json fields_of(const skeg::Json& object) {
  skeg::Json fields = object.flatten();
  std::erase_if(fields.get_ref<skeg::Json::object_t&>(), [](const auto& field) { return field.second == ""; });
  return fields;
}

/// Those of `objects` that are of the kind `T` lose nothing on their way through `T`.
template <class T>
void expect_read_whole(const std::vector<skeg::Object>& objects) {
  int count = 0;
  for (const skeg::Object& object : objects) {
    if (object.kind != skeg::resource_of<T>().kind) continue;
    const skeg::Key key{object.metadata.namespace_, object.metadata.name};
    EXPECT_EQ(fields_of(skeg::encode(cluster().client().get<T>(key).value())), fields_of(skeg::encode(object)));
    ++count;
  }
  EXPECT_GT(count, 0) << skeg::resource_of<T>().kind;
}

}  // namespace compatibility
