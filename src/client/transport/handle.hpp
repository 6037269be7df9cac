#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include <curl/curl.h>

#include "client/auth/credentials.hpp"
#include "client/requests/call.hpp"

namespace skeg::detail {

/// A libcurl easy handle that is ready for one call: URL, TLS, proxy, credentials and impersonation are set.
/// The method, the body and the callbacks are left to its owner.
class Handle {
 public:
  /// `websocket` gives a ws or wss URL and HTTP/1.1. Waits for credentials, and throws as `Credentials::get` does.
  /// An empty namespace in the call means the client's.
  Handle(const Client& client, const Call& call, Instant deadline, bool websocket = false);

  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  CURL* get() const { return curl_.get(); }
  const std::shared_ptr<const Identity>& identity() const { return identity_; }

  /// Frees the libcurl handle; the identity and the error text stay.
  void free() { curl_.reset(); }

  /// Throws UsageError if the value would not arrive as it is.
  void add_header(std::string_view name, std::string_view value);

  /// libcurl's own words about the failure, if any.
  std::string_view error_text() const { return error_text_.data(); }

 private:
  struct Free {
    void operator()(CURL* curl) const { curl_easy_cleanup(curl); }
    void operator()(curl_slist* list) const { curl_slist_free_all(list); }
  };

  void set_tls(const Config& config, bool proxied);

  // libcurl points into these, so they outlive curl_.
  std::shared_ptr<const Identity> identity_;
  std::unique_ptr<curl_slist, Free> headers_;
  std::unique_ptr<curl_slist, Free> connect_to_;
  std::array<char, CURL_ERROR_SIZE> error_text_{};
  std::unique_ptr<CURL, Free> curl_;
};

/// Call after a 401 or a failed handshake. True if a new handle may have other credentials, so one retry may help.
bool credentials_rejected(const Client& client, const Handle& handle);

/// Why a transfer failed and what to do about it, to follow `describe(call) + ": "`.
std::string explain_failure(const Client& client, const Handle& handle, CURLcode result);

}  // namespace skeg::detail
