#pragma once

#include <string>

#include <skeg/client/errors.hpp>

namespace skeg::bundles {

/// Why an entry or a Bundle is in error. By default its author has to change something.
class Failure : public Error {
 public:
  struct Class {
    bool retriable = false;
    bool external = true;  ///< Not the operator's own fault.
    bool denied = false;
  };

  explicit Failure(const std::string& message) : Error(message) {}
  Failure(const std::string& message, Class of) : Error(message), class_(of) {}

  const Class& of() const { return class_; }

 private:
  Class class_{};
};

inline bool is_denial(const ApiError& error) { return error.refusal() == ApiError::Refusal::denied; }

/// The exception that is being handled, as a failure. If `confidential`, the request held values of a Secret, which
/// the server's own words may quote in any form. Rethrows `Cancelled` and conflicts, which end the pass.
Failure current_failure(bool confidential = false);

}  // namespace skeg::bundles
