#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include <nghttp2/nghttp2.h>

#include <skeg/client/config.hpp>

#include "net/link/acceptor.hpp"
#include "net/server/certificates.hpp"

namespace skeg::test {

std::string frame(std::uint8_t type, std::uint8_t flags, std::int32_t stream, const std::string& payload = "");
std::string big_endian(std::uint32_t value);
/// A header in HPACK, with a name and a value of under 127 bytes.
std::string literal_header(const std::string& name, const std::string& value);

/// The frames of a 200 that leaves the stream open, of more of its body, and of a whole reply.
std::string accepted(std::int32_t stream, const std::string& headers = "");
std::string data(std::int32_t stream, const std::string& bytes, bool last = false);
inline std::string whole_reply(std::int32_t stream, const std::string& body) {
  return accepted(stream) + data(stream, body, true);
}

/// An HTTP/2 server that sends whatever frames a test makes up.
class FrameServer {
 public:
  struct Request {
    detail::Connection& connection;
    std::int32_t stream{};
    std::string path{};
  };
  /// Gives the bytes with which to answer the head of a request.
  using Script = std::function<std::string(const Request&)>;

  explicit FrameServer(Script script, std::string greeting = frame(NGHTTP2_SETTINGS, 0, 0));

  Config config() const;

  std::atomic<int> connections = 0;
  std::atomic<int> requests = 0;
  std::atomic<int> pings = 0;

 private:
  void serve(detail::Connection& connection);

  const Script script_;
  const std::string greeting_;
  const detail::KeyPair authority_ = detail::make_authority({.common_name = "frames"});
  detail::Acceptor acceptor_;
};

}  // namespace skeg::test
