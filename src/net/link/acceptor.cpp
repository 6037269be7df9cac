#include "net/link/acceptor.hpp"

#include <algorithm>
#include <exception>
#include <mutex>
#include <utility>

#include <skeg/client/log.hpp>

namespace skeg::detail {
namespace {

/// How soon to look again at something that is no event: a connection falling idle, or threads coming free.
constexpr std::chrono::milliseconds recheck{20};

}  // namespace

Acceptor::Acceptor(Descriptor listener, Options options, std::function<void(Connection&)> serve)
    : port_(port_of(listener)), options_(std::move(options)), serve_(std::move(serve)) {
  const std::lock_guard held{*loop_};
  listener_.emplace(*loop_, std::move(listener), [this] { task_.wake_locked(); });
  task_.wake_locked();
}

void Acceptor::stop(Instant deadline) {
  task_.stop();
  {
    const std::lock_guard held{*loop_};
    listener_.reset();
  }
  newcomer_ = {};
  for (; now() < deadline && !slots_.empty(); reap()) {
    for (Slot& slot : slots_) {
      if (slot.connection.idle) slot.connection.cut();
    }
    std::this_thread::sleep_for(recheck);
  }
  for (Slot& slot : slots_) slot.connection.cut();
  slots_.clear();
}

Instant Acceptor::advance() {
  reap();
  if (!newcomer_) {
    const std::lock_guard held{*loop_};
    newcomer_ = listener_->accept();
  }
  if (!newcomer_) return Instant::max();
  if (slots_.size() >= options_.max_connections) {
    const auto idle = std::ranges::find_if(slots_, [](const Slot& slot) { return slot.connection.idle.load(); });
    if (idle != slots_.end()) idle->connection.cut();
    return now() + recheck;
  }
  try {
    admit(std::move(newcomer_));
    return now();
  } catch (const std::exception& error) {
    Log().warning("cannot take a connection on port {}: {}", port_, error.what());
    return now() + recheck;
  }
}

void Acceptor::admit(Descriptor socket) {
  std::list<Slot> admitted;
  Slot& slot = admitted.emplace_back(std::move(socket), options_.layers ? options_.layers() : Layers{}, loop_);
  slot.thread = std::jthread([this, &slot] {
    try {
      serve_(slot.connection);
    } catch (const std::exception& error) {
      Log().error("dropped a connection: {}", error.what());
    }
    slot.connection.cut();
    slot.done = true;
    task_.wake();
  });
  slots_.splice(slots_.end(), admitted);
}

void Acceptor::reap() {
  slots_.remove_if([](const Slot& slot) { return slot.done.load(); });
}

}  // namespace skeg::detail
