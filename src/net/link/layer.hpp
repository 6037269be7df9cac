#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "net/failure.hpp"

namespace skeg::detail {

/// What a handshake has shown of the other side.
struct Peer {
  bool speaks_http2 = false;
  /// The common name in its verified certificate, or empty.
  std::string name{};
};

/// A protocol between a socket and its user: TLS, or the opening of a proxy's tunnel. No I/O.
class Layer {
 public:
  virtual ~Layer() = default;

  /// Takes bytes from the socket's side. Appends what they hold for the user to `up`, and any answer to `down`; those
  /// count also if it then throws `NetFailure`. It is first called with no bytes, so that a client can begin.
  virtual void receive(std::string_view bytes, std::string& up, std::string& down) = 0;

  /// Whether its handshake is over.
  virtual bool is_open() const = 0;

  virtual void send(std::string_view bytes, std::string& down) { down += bytes; }

  /// Says that no more will be sent.
  virtual void finish(std::string& /*down*/) {}

  /// What it means if the socket ends now, where `cause` is what it means to the layers below.
  virtual NetFailure explain_end(const NetFailure& cause) const = 0;

  virtual Peer peer() const { return {}; }
};

/// From the socket upwards.
using Layers = std::vector<std::unique_ptr<Layer>>;

}  // namespace skeg::detail
