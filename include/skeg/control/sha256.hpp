#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace skeg {

/// A digest that is the same in every build, unlike `std::hash`, and so may be stored: `Sha256(text).hex()`. Guesses of
/// the text can be tested against it, so use `Pass::fingerprint` for what may be secret.
class Sha256 {
 public:
  /// Starts with these bytes.
  explicit Sha256(std::string_view bytes = {});
  ~Sha256();
  Sha256(const Sha256&) = delete;
  Sha256& operator=(const Sha256&) = delete;

  /// Appends bytes, with nothing between them and the earlier ones.
  void add(std::string_view bytes);

  /// The digest of all the bytes so far, as 64 lower case digits.
  std::string hex() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skeg
