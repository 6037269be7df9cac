#pragma once

#include <cstddef>
#include <string>

#include <skeg/model/error.hpp>
#include <skeg/model/json.hpp>

namespace skeg::tenancy {

class Allowance;

/// What a value counts as beside its text.
inline constexpr std::size_t bytes_per_value = 64;

/// About the memory that a tree takes.
std::size_t memory_of(const Json& tree);

/// Counts memory against a pass's allowance for as long as it lives. Outside an operator there is none, so it is null.
class Hold {
 public:
  explicit Hold(Allowance* allowance) : allowance_(allowance) {}
  ~Hold() { release(bytes_); }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;

  /// Throws `Postponed`.
  void add(std::size_t bytes);
  void release(std::size_t bytes);

  std::size_t bytes() const { return bytes_; }
  Allowance* allowance() const { return allowance_; }

 private:
  Allowance* allowance_;
  std::size_t bytes_ = 0;
};

/// The author's fault, which no later try mends.
class ExpandsTooFar : public ParseError {
 public:
  using ParseError::ParseError;
};

/// A hold with a limit, on the sum of many things that each have limits of their own.
class Expansion {
 public:
  static constexpr std::size_t limit = std::size_t{32} << 20U;

  explicit Expansion(Allowance* allowance) : hold_(allowance) {}

  /// These throw `ExpandsTooFar`, which names `source`, if the bytes would pass the limit. `add` also throws
  /// `Postponed`, and `add_work` counts towards the limit alone, for what takes time but no memory.
  void check(std::size_t bytes, const std::string& source) const;
  void add(std::size_t bytes, const std::string& source);
  void add_work(std::size_t bytes, const std::string& source);

  void release(std::size_t bytes) { hold_.release(bytes); }
  Allowance* allowance() const { return hold_.allowance(); }

 private:
  Hold hold_;
  std::size_t work_ = 0;
};

}  // namespace skeg::tenancy
