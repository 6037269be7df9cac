#include "client/verbs/feed.hpp"

#include <algorithm>
#include <utility>

#include <skeg/model/detail/format.hpp>

#include "client/requests/session.hpp"
#include "model/types/stored.hpp"
#include "model/values/version.hpp"
#include "support/backoff.hpp"

namespace skeg::detail {

using namespace std::chrono_literals;

Pager::Pager(Client client, Query query, int page_size)
    : client_(std::move(client)),
      query_(std::move(query)),
      page_size_(page_size),
      page_(list_page(client_, query_, page_size_)),
      resource_version_(page_.resource_version) {}

void Pager::turn_page() {
  page_ = {.continue_token = std::move(page_.continue_token)};
  position_ = 0;
  try {
    page_ = list_page(client_, query_, page_size_, page_.continue_token);
  } catch (const ApiError& error) {
    // The snapshot is gone, but the server offers to go on from the same name in a newer one.
    const std::string& newer = error.status().metadata.continue_;
    if (error.code() != 410 || newer.empty()) throw;
    page_ = list_page(client_, query_, page_size_, newer);
  }
}

std::optional<Item> Pager::next() {
  while (position_ == page_.items.size()) {
    if (page_.continue_token.empty()) return std::nullopt;
    turn_page();
  }
  return Item{.format = page_.format, .bytes = page_.items[position_++]};
}

Follower::Follower(Client client, Query query, std::string resource_version, Instant end)
    : client_(std::move(client)), query_(std::move(query)), resource_version_(std::move(resource_version)), end_(end) {}

void Follower::connect() {
  if (stream_ || now() >= end_) return;
  // The spread keeps watches that began together from reconnecting together.
  const Duration life = std::chrono::duration<double>{5min} * (1 + jitter());
  const Duration left = end_ - now();
  const Client client = client_.with_timeout(std::min(View::of(client_).timeout, left));
  const bool resuming = std::exchange(connected_, now()) != Instant{};
  try {
    if (resuming) check_history(client);
    stream_.emplace(client, query_,
                    WatchParams{.resource_version = resource_version_, .timeout = std::min(life, left)});
  } catch (const TransportError&) {
    if (now() < end_) throw;  // Otherwise the watch is simply over.
  }
}

// A restored server accepts a watch from a version that it has not reached, and then says nothing.
void Follower::check_history(const Client& client) const {
  std::string current;
  try {
    current = current_version(client, query_);
  } catch (const ApiError& error) {
    if (error.code() != 403) throw;  // The right to watch does not include the right to list.
  }
  if (!precedes(current, resource_version_)) return;
  const std::string message = format("watch {}: the server has gone back from version {} to {}, as after a restore",
                                     query_.resource.full_name(), resource_version_, current);
  throw ApiError(message, {.code = 410, .message = message, .reason = "Expired", .status = "Failure"});
}

std::optional<Item> Follower::read() {
  connect();
  while (stream_) {
    const std::optional<WatchEvent> event = stream_->next(end_);
    give_up_.reset();
    if (!event) break;
    if (std::string version = read_metadata(event->format, event->object).resourceVersion; !version.empty()) {
      resource_version_ = std::move(version);
    }
    if (event->type == WatchEvent::Type::bookmark) continue;
    short_lives_ = 0;
    const auto other = event->type == WatchEvent::Type::added ? ChangeType::added : ChangeType::deleted;
    return Item{.type = event->type == WatchEvent::Type::modified ? ChangeType::modified : other,
                .format = event->format,
                .bytes = event->object};
  }
  return std::nullopt;
}

bool Follower::may_try_again() {
  const bool lasted = stream_ && now() - connected_ > 1s;
  if (!give_up_ || lasted) give_up_ = deadline_of(client_);
  return now() < *give_up_;
}

std::optional<Item> Follower::next() {
  constexpr Backoff backoff{.first = 100ms, .cap = 10s};
  while (now() < end_) {
    try {
      if (std::optional<Item> item = read()) return item;
    } catch (const TransportError&) {
      if (!may_try_again()) throw;
    } catch (const ApiError& error) {
      if ((error.code() != 429 && error.code() < 500) || !may_try_again()) {
        stream_.reset();
        throw;
      }
    }
    short_lives_ = stream_ && now() - connected_ > 1s ? 0 : short_lives_ + 1;
    stream_.reset();
    const Instant again = short_lives_ == 0 ? now() : now() + backoff.delay(short_lives_, jitter());
    sleep_until(std::min(again, end_), stop_token_of(client_), call_for(query_, Verb::watch));
  }
  stream_.reset();
  return std::nullopt;
}

}  // namespace skeg::detail
