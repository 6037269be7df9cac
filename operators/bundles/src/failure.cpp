#include "bundles/src/failure.hpp"

#include <skeg/control/access.hpp>

namespace skeg::bundles {
namespace {

std::string without_the_servers_words(const ApiError& error) {
  std::string message = "the server refused the object with status " + std::to_string(error.code());
  if (error.status().details) {
    for (const StatusCause& cause : error.status().details->causes) {
      if (!cause.field.empty()) message += ", " + cause.field + ": " + cause.reason;
    }
  }
  return message + " (its words are withheld, as the entry takes values from a Secret)";
}

}  // namespace

Failure current_failure(bool confidential) {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure;
  } catch (const Cancelled&) {
    throw;
  } catch (const NotReady& error) {
    if (error.is_loading()) throw;
    return {error.what(), {.retriable = true}};
  } catch (const ApiError& error) {
    if (error.code() == 409) throw;
    return {confidential && !is_denial(error) ? without_the_servers_words(error) : error.what(),
            {.retriable = !error.is_final(), .denied = error.code() == 403}};
  } catch (const OwnershipError& error) {
    return Failure(error.what());
  } catch (const ParseError& error) {
    return {error.what(), {.retriable = true}};  // A garbled reply. What the author wrote fails as a `Failure`.
  } catch (const UsageError& error) {
    return Failure(error.what());
  } catch (const std::exception& error) {
    return {error.what(), {.retriable = true, .external = false}};
  }
}

}  // namespace skeg::bundles
