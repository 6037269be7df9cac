#include <utility>

#include <skeg/control/outcome.hpp>

namespace skeg {

Outcome::Outcome(Kind kind, std::string reason, std::string message)
    : kind_(kind), reason_(std::move(reason)), message_(std::move(message)) {}

Outcome Outcome::retry_after(Duration delay) const {
  Outcome timed = *this;
  timed.retry_delay_ = delay;
  return timed;
}

Outcome done() { return {Outcome::Kind::done, "Reconciled", ""}; }

Outcome waiting(std::string reason, std::string message) {
  return {Outcome::Kind::waiting, std::move(reason), std::move(message)};
}

Outcome again() { return {Outcome::Kind::again, "Progressing", ""}; }

Outcome failed(std::string reason, std::string message) {
  return {Outcome::Kind::failed, std::move(reason), std::move(message)};
}

}  // namespace skeg
