#pragma once

#include <string>

#include <skeg/model/error.hpp>

namespace skeg::detail {

/// Why a connection, or one exchange on it, ended. The text is one line, and quotes nothing that was sent.
class NetFailure : public Error {
 public:
  enum class Kind {
    closed,       ///< The peer ended the connection in good order.
    broken,       ///< It was cut, fell silent, or carried something malformed.
    too_large,    ///< A body is over its limit.
    long_head,    ///< Headers are over theirs.
    unreachable,  ///< The name has no address, or no address answers.
    proxy,        ///< The proxy would not lead to the server.
    handshake,    ///< The peer does not speak TLS as we do.
    untrusted,    ///< No authority that we trust has signed its certificate.
    wrong_name,   ///< Its certificate is for another name.
    expired,      ///< Its certificate is not valid at this time.
    unwelcome,    ///< It refused our certificate, and so has acted on nothing that we sent.
  };

  NetFailure(Kind kind, const std::string& text) : Error(text), kind_(kind) {}

  Kind kind() const { return kind_; }
  bool is_distrust() const { return kind_ == Kind::untrusted || kind_ == Kind::wrong_name || kind_ == Kind::expired; }

 private:
  Kind kind_;
};

}  // namespace skeg::detail
