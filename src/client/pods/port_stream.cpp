#include <skeg/client/pod.hpp>

#include "client/pods/channel_socket.hpp"
#include "client/pods/upgrade.hpp"
#include "client/requests/refusal.hpp"

namespace skeg {
namespace {

detail::Call port_call(const Client& client, const Key& pod, std::uint16_t port) {
  detail::Call call = detail::pod_call(client, pod, "portforward");
  if (port == 0) throw UsageError(describe(call) + ": a Pod has no port 0");
  call.query = {{"ports", std::to_string(port)}};
  return call;
}

}  // namespace

struct PortStream::State {
  detail::ChannelSocket socket;
  detail::PortDecoder decoder;
  Duration idle_timeout;
};

PortStream::PortStream(const Client& client, const Key& pod, std::uint16_t port, const PortOptions& options)
    : state_(new State{.socket = {client,
                                  port_call(client, pod, port),
                                  {std::string{detail::channels_v4}},
                                  options.max_bytes,
                                  detail::deadline_of(client)},
                       .decoder = detail::PortDecoder{port},
                       .idle_timeout = options.idle_timeout}) {}

PortStream::~PortStream() = default;
PortStream::PortStream(PortStream&&) noexcept = default;
PortStream& PortStream::operator=(PortStream&&) noexcept = default;

bool PortStream::write(std::string_view bytes) { return state_->socket.write(detail::channel::port_data, bytes); }

std::optional<std::string> PortStream::read() {
  auto& [socket, decoder, idle_timeout] = *state_;
  const detail::Instant deadline = detail::now() + idle_timeout.value();
  try {
    while (auto piece = socket.receive(deadline)) {
      std::string bytes = decoder.take(*std::move(piece));
      if (!bytes.empty()) return bytes;
    }
  } catch (const ParseError& error) {
    throw socket.failure(error.what());
  } catch (const TransportError&) {
    if (decoder.failure().empty()) throw;  // or else the Node's own words are the better ones
  }
  if (!decoder.failure().empty()) throw socket.failure(printable(socket.call(), decoder.failure()));
  return std::nullopt;
}

}  // namespace skeg
