#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/requests/call.hpp"

namespace skeg::detail {

/// What to list or watch.
struct Query {
  Resource resource{};
  std::string namespace_{};  ///< Empty means all.
  std::string label_selector{};
  std::string field_selector{};
  bool protobuf = false;
  bool metadata_only = false;
};

/// A call on everything that the query chooses.
Call call_for(const Query& query, Verb verb);

struct Page {
  std::string resource_version{};
  std::string continue_token{};  ///< Empty on the last page.
  Format format = Format::json;
  /// Each object's own bytes. Those of built-in kinds lack `apiVersion` and `kind`.
  std::vector<std::string_view> items{};
  /// What `items` point into.
  std::shared_ptr<const std::string> body{};
};

/// One page of a consistent list; a `limit` of 0 means everything. Throws as `send` does, and ParseError.
Page list_page(const Client& client, const Query& query, int limit, const std::string& continue_token = {});

/// The two halves of that, for a caller that sends the call itself.
Call page_call(const Query& query, int limit, const std::string& continue_token = {});
Page read_page(const Call& call, Reply reply);

/// The version that the server has reached, by the cheapest consistent list. After a restore from a backup it is
/// below versions that were seen before.
std::string current_version(const Client& client, const Query& query);

/// The call whose page tells it.
Call version_call(const Query& query);

struct WatchParams {
  std::string resource_version{};
  /// When the server should end the watch; rounded up to seconds. If it does not, `next` ends it a little later.
  Duration timeout = std::chrono::minutes{5};
  bool send_initial_events = false;
};

Call watch_call(const Query& query, const WatchParams& params);

struct WatchEvent {
  enum class Type { added, modified, deleted, bookmark };

  Type type{};
  Format format = Format::json;
  /// Valid until the next call of `next`. Only the metadata of a bookmark means anything.
  std::string_view object{};
};

/// One watch request, with bookmarks, for one thread. It does not reconnect.
class WatchStream {
 public:
  /// Returns once the server has accepted. Throws as `send` does.
  WatchStream(const Client& client, const Query& query, const WatchParams& params);

  /// For a caller that has sent the `watch_call` itself.
  WatchStream(const Client& client, Call call, Reply reply, Duration timeout);

  /// Waits for an event; nullopt at a clean end, from which the caller resumes at the last version it saw. Over
  /// HTTP/1.1, where silence cannot be told from a dead connection, a long silence is such an end too.
  ///
  /// Throws ApiError for an error in the stream, TransportError, also for a malformed stream, and Cancelled.
  std::optional<WatchEvent> next() { return next(Instant::max()); }

  /// The same, but it also ends at `until`.
  std::optional<WatchEvent> next(Instant until);

  /// The same, but it never waits. If it gives nothing and has not ended, ask again on progress or when it is `due`.
  std::optional<WatchEvent> poll();
  bool has_ended() const { return !stream_; }
  Instant due() const { return has_more_ ? Instant{} : silent_too_long(heard_); }

 private:
  Instant silent_too_long(Instant since) const { return std::min(overdue_, since + longest_silence_.value()); }
  std::optional<WatchEvent> advance(Instant until);
  std::optional<WatchEvent> take_event();
  std::optional<WatchEvent> take_last_event();

  Call call_;
  Format format_ = Format::json;
  std::shared_ptr<ReplyStream> stream_;
  Instant overdue_;
  Duration longest_silence_;
  Instant heard_ = now();
  bool has_more_ = true;  // The last read brought something, so the next may too.
  std::string buffer_;
  std::size_t taken_ = 0;    // how much of buffer_ has been handed out
  std::size_t scanned_ = 0;  // how far it is known to hold no further line end
};

}  // namespace skeg::detail
