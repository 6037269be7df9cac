// What needs no cluster: the graph, references and schemas.

#include <algorithm>

#include "bundles/src/failure.hpp"
#include "bundles/src/graph.hpp"
#include "bundles/src/rollout/references.hpp"
#include "fixture.hpp"
#include "support/property.hpp"

namespace skeg::bundles {
namespace {

/// From entries such as "a:bc", which refers to b and c.
BundleSpec spec_of(const std::vector<std::string>& entries) {
  BundleSpec spec;
  for (const std::string& text : entries) {
    Entry& made = spec.resources.emplace_back(Entry{.name = text.substr(0, 1)});
    for (const char other : text.substr(2)) made.references.push_back({.resource = {other}});
  }
  return spec;
}

std::string sorted_names(const std::vector<std::string>& entries) {
  const BundleSpec spec = spec_of(entries);
  const Graph graph = make_graph(spec, {});
  std::string names = graph.problem;
  for (const std::size_t index : graph.order) names += spec.resources[index].name;
  return names;
}

TEST(BundleGraph, PutsDependenciesFirstAndNamesWhatIsWrong) {
  EXPECT_EQ(sorted_names({"a:c", "b:", "c:b", "d:e", "e:"}), "bcaed");
  EXPECT_EQ(sorted_names({"a:cbc", "b:", "c:"}), "cba");
  EXPECT_EQ(sorted_names({"a:a"}), R"(the references form a cycle: "a" -> "a")");
  EXPECT_EQ(sorted_names({"a:b", "b:a"}), R"(the references form a cycle: "a" -> "b" -> "a")");
  EXPECT_EQ(sorted_names({"a:b", "b:ec", "c:d", "d:b", "e:"}),
            R"(the references form a cycle: "b" -> "c" -> "d" -> "b")");
  EXPECT_THAT(sorted_names({"a:x"}), HasSubstr(R"("a" refers to "x")"));
  EXPECT_EQ(sorted_names({"a:", "a:"}), R"(two entries are named "a")");
  EXPECT_THAT(sorted_names({"a:" + std::string(10'001, 'b'), "b:"}), HasSubstr("10001 references"));
}

TEST(BundleGraph, OrdersAnyGraphWithoutACycle) {
  test::check_property([] {
    std::vector<std::string> entries;
    for (char name = 'a'; name < 'm'; ++name) {
      std::string text{name, ':'};
      for (char other = 'a'; other < name; ++other) text += *rc::gen::inRange(0, 4) == 0 ? std::string{other} : "";
      entries.insert(entries.begin() + *rc::gen::inRange(0, name - 'a' + 1), text);
    }
    const std::string order = sorted_names(entries);
    RC_ASSERT(order.size() == entries.size());
    for (const std::string& text : entries) {
      for (const char other : text.substr(2)) RC_ASSERT(order.find(other) < order.find(text[0]));
    }
  });
}

std::string failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "none";
}

Json substituted(const Json& source, const Values& values) {
  tenancy::Expansion expansion(nullptr);
  return substitute(source, values, expansion);
}

TEST(BundleReferences, KeepTypesAndReplaceOnlyWholeStrings) {
  const Json dependency = yaml(R"({s: text, i: 3, f: 0.5, b: false, m: {k: "!{s}"}, l: [1, 2],
      ports: [{protocol: UDP, port: 1}, {protocol: TCP, port: 2}, {protocol: TCP, port: 3}]})");
  Values values;
  for (const char* name : {"s", "i", "f", "b", "m", "l"})
    values[name] = value_of({.name = name, .path = name}, dependency);
  values["tcp"] = value_of({.name = "tcp", .path = R"(ports[?(@.protocol=="TCP")].port)"}, dependency);
  EXPECT_EQ(substituted(yaml(R"({"!{s}": ["!{s}", ["!{i}", {f: "!!{f}"}], "!{b}", "!{l}"], m: "!{m}", tcp: "!{tcp}",
                                literal: ["http://!{s}", "!{s}-x", "!{}", "{s}", "!", ""]})"),
                        values),
            yaml(R"({"!{s}": [text, [3, {f: 0.5}], false, [1, 2]], m: {k: "!{s}"}, tcp: 2,
                     literal: ["http://!{s}", "!{s}-x", "!{}", "{s}", "!", ""]})"));
  EXPECT_THAT(failure_of([&] { substituted("!{s}-!{i}", values); }), HasSubstr(R"(named "s}-!{i")"));
  EXPECT_THAT(failure_of([&] { substituted("!{a\nb}", values); }), HasSubstr(R"(named "a\nb")"));
}

TEST(BundleReferences, SayWhyTheyHaveNoValue) {
  const Json dependency = yaml("{a: null, l: [1]}");
  for (const auto& [reference, expected] : std::vector<std::pair<Reference, std::string>>{
           {{.path = "absent"}, "finds nothing"},
           {{.path = "a"}, "finds nothing"},
           {{.path = "l[3]"}, "out of range"},
           {{.path = "l[?(@==word)]"}, "malformed path"},
           {{}, "needs a path"},
           {{.path = "l", .modifier = "other"}, "unknown modifier"},
           {{.path = "l", .modifier = "bindsecret"}, "needs Service Catalog"}}) {
    EXPECT_THAT(failure_of([&] { value_of(reference, dependency); }), HasSubstr(expected));
  }
}

TEST(BundleReferences, StopAtTheLimitsOfSizeAndDepth) {
  const Values values{{"big", std::make_shared<const Json>(std::string(1'000'000, 'x'))}};
  EXPECT_EQ(substituted(Json(std::size_t{3}, "!{big}"), values).size(), 3U);
  EXPECT_THAT(failure_of([&] { substituted(Json(std::size_t{100'000}, "!{big}"), values); }), HasSubstr("3 MiB"));
  const Values of_many{{"list", std::make_shared<const Json>(std::size_t{1000}, Json::object())}};
  EXPECT_THROW(substituted(Json(std::size_t{1000}, "!{list}"), of_many), tenancy::ExpandsTooFar);
  const Json deep = parse_json(std::string(5000, '[') + std::string(5000, ']'));
  EXPECT_THAT(failure_of([&] { substituted(deep, {}); }), HasSubstr("100 deep"));
}

TEST(BundleFailures, AGarbledReplyIsRetriable) {
  try {
    throw ParseError("cannot read ConfigMap c");
  } catch (const ParseError&) {
    EXPECT_TRUE(current_failure().of().retriable);
  }
}

TEST(PluginSchemas, CheckEachKeywordWithoutQuotingTheValue) {
  for (const Json& row : yaml(R"(
- [{type: integer}, 2.0, 2.5, 'spec must be of type "integer"']
- [{type: [string, "null"]}, null, 1, must be of type]
- [{enum: [a, 1]}, 1, secret, must be one of]
- [{const: a}, a, secret, is not the value]
- [{minimum: 1}, 1, 0, at least 1]
- [{maximum: 1}, 1, 2, at most 1]
- [{exclusiveMinimum: 1}, 2, 1, above 1]
- [{maximum: 1, exclusiveMaximum: true}, 0, 1, below 1]
- [{multipleOf: 0.1}, 0.3, 0.35, a multiple]
- [{maxLength: 1}, "é", secret, at most 1 characters]
- [{pattern: "^a+"}, aab, secret, must match]
- [{minItems: 1}, [1], [], at least 1 items]
- [{uniqueItems: true}, [1, 2], [secret, secret], repeat]
- [{items: {type: string}}, [a], [a, 1], 'spec[1] must be']
- [{required: [a]}, {a: 1}, {}, lacks the field "a"]
- [{maxProperties: 0}, {}, {a: 1}, at most 0 fields]
- [{properties: {a: true}, patternProperties: {^x: true}, additionalProperties: false},
   {a: 1, xy: 1}, {b: 1}, spec.b is not allowed]
- [{allOf: [{minimum: 1}, {maximum: 2}]}, 2, 3, at most 2]
- [{anyOf: [{type: string}, {minimum: 1}]}, 1, 0, none of the choices]
- [{oneOf: [{minimum: 1}, {minimum: 2}]}, 1, 2, exactly one]
- [{not: {type: string}}, 1, secret, ruled out]
- [{type: object, properties: {a: {$ref: "#"}}}, {a: {a: {}}}, {a: {a: 1}}, spec.a.a must be])")) {
    const JsonSchema schema(row[0]);
    EXPECT_EQ(schema.violation(row[1], "spec"), std::nullopt) << row;
    EXPECT_THAT(schema.violation(row[2], "spec").value_or("none"),
                AllOf(HasSubstr(row[3].get<std::string>()), Not(HasSubstr("secret"))));
  }
  for (const Json& invalid : yaml(R"([1, {type: text}, {pattern: "("}, {if: {}}, {required: a}, {items: [{}]},
                                      {$ref: "#/absent"}, {$ref: "other.json"}, {properties: {a: {minimum: one}}}])")) {
    EXPECT_THROW(JsonSchema{invalid}, UsageError) << invalid;
  }
}

}  // namespace
}  // namespace skeg::bundles
