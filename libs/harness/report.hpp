#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <skeg/model/duration.hpp>
#include <skeg/model/json.hpp>
#include <skeg/model/time.hpp>

#include "harness/files/suite.hpp"

namespace skeg::harness {

struct Failure {
  std::string message{};
  std::string details{};
};

/// How a run, a case or a part of a case went. Its clock starts when it is made.
struct Verdict {
  std::string name{};
  std::size_t assertions = 0;
  std::optional<Failure> failure{};
  Time timestamp = Time::now();
  detail::Instant began = detail::now();
  detail::Instant ended = began;
};

struct CaseResult {
  std::string group{};
  Verdict whole{};
  /// "setup", the steps that ran, and "cleanup" if that failed.
  std::vector<Verdict> parts{};
};

struct RunResult {
  /// Its failure is one outside the cases.
  Verdict whole{};
  std::vector<CaseResult> cases{};

  bool passed() const;
};

/// The JSON report. With `by_step` each case is a suite of its steps.
Json json_report(const RunResult& result, bool by_step);

/// The same as JUnit XML.
std::string xml_report(const Json& report);

/// The closing lines of the console, as `go test -v` prints them.
std::string summary(const RunResult& result);

/// Writes the report that the suite asks for, if any. Throws `Error`.
void write_report(const RunResult& result, const Suite& suite);

}  // namespace skeg::harness
