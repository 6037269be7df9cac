#include "harness/report.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>
#include <utility>

#include "support/text/text.hpp"
#include "support/text/utf8.hpp"

namespace skeg::harness {
namespace {

double seconds_of(const Verdict& verdict) {
  return std::chrono::duration<double>(verdict.ended - verdict.began).count();
}

/// File names and the output of commands may hold any bytes.
std::string as_text(std::string_view bytes) { return detail::to_valid_utf8(bytes, 3 * bytes.size()); }

Json entry_for(const Verdict& verdict) {
  return {{"name", as_text(verdict.name)},
          {"timestamp", verdict.timestamp.str()},
          {"time", detail::format("{:.3f}", seconds_of(verdict))}};
}

Json failure_for(const Failure& failure) {
  return {{"message", as_text(failure.message)}, {"type", "failure"}, {"text", as_text(failure.details)}};
}

Json empty_suite(const Verdict& verdict) {
  Json suite = entry_for(verdict);
  suite["tests"] = suite["failures"] = 0;
  return suite;
}

void count(Json& suite, int tests, int failures) {
  suite["tests"] = suite["tests"].get<int>() + tests;
  suite["failures"] = suite["failures"].get<int>() + failures;
}

void add_testcase(Json& suite, const Verdict& verdict, const std::string& class_name) {
  Json testcase = entry_for(verdict);
  testcase["classname"] = as_text(class_name);
  testcase["assertions"] = verdict.assertions;
  if (verdict.failure) testcase["failure"] = failure_for(*verdict.failure);
  count(suite, 1, verdict.failure ? 1 : 0);
  suite["testcase"].push_back(std::move(testcase));
}

void add_suite(Json& parent, Json suite) {
  count(parent, suite["tests"].get<int>(), suite["failures"].get<int>());
  parent["testsuite"].push_back(std::move(suite));
}

/// The suite of one test directory, which lasts from its first case's start to its last one's end.
Json group_suite(const RunResult& result, const Verdict& first, const std::string& group, bool by_step) {
  Verdict span = first;
  span.name = group;
  for (const CaseResult& test : result.cases) {
    if (test.group == group) span.ended = std::max(span.ended, test.whole.ended);
  }
  Json suite = empty_suite(span);
  for (const CaseResult& test : result.cases) {
    if (test.group != group) continue;
    if (!by_step) {
      add_testcase(suite, test.whole, group);
      continue;
    }
    Json steps = empty_suite(test.whole);
    for (const Verdict& part : test.parts) add_testcase(steps, part, test.whole.name);
    add_suite(suite, std::move(steps));
  }
  return suite;
}

std::string escaped(std::string_view text, bool in_attribute) {
  std::string result;
  while (!text.empty()) {
    const auto [value, length] = detail::first_code_point(text);
    const bool is_space = value == '\t' || value == '\n' || value == '\r';
    if (length == 0 || (value < ' ' && !is_space) || value == 0xFFFE || value == 0xFFFF) {
      result += "\uFFFD";  // XML has no way to write these.
    } else if (value == '<' || value == '>' || value == '&' || value == '"' || (is_space && in_attribute)) {
      result += detail::format("&#{};", static_cast<int>(value));
    } else {
      result += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

/// Scalars become attributes, "text" the content, and the rest child elements.
std::string element(const std::string& tag, const Json& value, const std::string& indent) {
  std::string attributes;
  std::string children;
  for (auto member = value.begin(); member != value.end(); ++member) {
    if (member->is_object()) {
      children += element(member.key(), *member, indent + "  ");
    } else if (member->is_array()) {
      for (const Json& item : *member) children += element(member.key(), item, indent + "  ");
    } else if (member.key() != "text") {
      const std::string text = member->is_string() ? member->get<std::string>() : member->dump();
      attributes += detail::format(" {}=\"{}\"", member.key(), escaped(text, true));
    }
  }
  const std::string content = children.empty() ? escaped(value.value("text", ""), false) : "\n" + children + indent;
  return detail::format("{0}<{1}{2}>{3}</{1}>\n", indent, tag, attributes, content);
}

std::string verdict_line(const char* indent, bool passed, const std::string& name, const Verdict& verdict) {
  return detail::format("{}--- {}: {} ({:.2f}s)\n", indent, passed ? "PASS" : "FAIL", name, seconds_of(verdict));
}

std::string failure_lines(const std::string& indent, const std::optional<Failure>& failure) {
  return failure ? prefixed(indent, failure->message + "\n" + failure->details) + "\n" : "";
}

}  // namespace

bool RunResult::passed() const {
  return !whole.failure && std::ranges::all_of(cases, [](const CaseResult& test) { return !test.whole.failure; });
}

Json json_report(const RunResult& result, bool by_step) {
  Json root = empty_suite(result.whole);
  root.erase("timestamp");
  if (result.whole.failure) root["failure"] = failure_for(*result.whole.failure);
  std::vector<std::string> groups;
  for (const CaseResult& test : result.cases) {
    if (std::ranges::find(groups, test.group) != groups.end()) continue;
    groups.push_back(test.group);
    add_suite(root, group_suite(result, test.whole, test.group, by_step));
  }
  return root;
}

std::string xml_report(const Json& report) {
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + element("testsuites", report, "");
}

std::string summary(const RunResult& result) {
  const bool passed = result.passed();
  std::string text = verdict_line("", passed, "kuttl", result.whole) + failure_lines("    ", result.whole.failure) +
                     verdict_line("    ", passed, "kuttl/harness", result.whole);
  for (const CaseResult& test : result.cases) {
    text += verdict_line("        ", !test.whole.failure, "kuttl/harness/" + test.whole.name, test.whole);
    text += failure_lines("            ", test.whole.failure);
  }
  return text + (passed ? "PASS" : "FAIL");
}

void write_report(const RunResult& result, const Suite& suite) {
  if (suite.report_format.empty()) return;
  const Json report = json_report(result, suite.report_granularity == "step");
  const auto path = std::filesystem::path(suite.artifacts_dir) / (suite.report_name + "." + suite.report_format);
  std::error_code shows_below;
  std::filesystem::create_directories(path.parent_path(), shows_below);
  if (!(std::ofstream(path) << (suite.report_format == "xml" ? xml_report(report) : report.dump(2) + "\n")
                            << std::flush)) {
    throw Error("cannot write the report " + path.string());
  }
}

}  // namespace skeg::harness
