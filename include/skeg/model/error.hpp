#pragma once

#include <stdexcept>
#include <string>

namespace skeg {

/// The base of everything that skeg throws. `what()` is one line that names the file, object or field and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Text or bytes are malformed, past a limit, or do not fit the type that they are read into.
class ParseError : public Error {
 public:
  using Error::Error;
};

/// The configuration is missing or wrong, or the credentials that it names cannot be had.
class ConfigError : public Error {
 public:
  using Error::Error;
};

/// The program used skeg in a way that cannot work, such as reading a kind that it did not declare.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace skeg
