#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "client/requests/watch_stream.hpp"

namespace skeg::detail {

/// One object, undecoded. Its bytes are valid until the next one is asked for.
struct Item {
  ChangeType type = ChangeType::added;
  Format format = Format::json;
  std::string_view bytes{};
};

/// Walks a list, holding one page at a time.
class Pager {
 public:
  /// Fetches the first page.
  Pager(Client client, Query query, int page_size);

  std::optional<Item> next();

  /// That of the first page, so a watch from it misses nothing.
  const std::string& resource_version() const { return resource_version_; }

 private:
  void turn_page();

  Client client_;
  Query query_;
  int page_size_;
  Page page_;
  std::size_t position_ = 0;
  std::string resource_version_;
};

/// Follows the changes after a version, over as many watch requests as that takes.
class Follower {
 public:
  Follower(Client client, Query query, std::string resource_version, Instant end);

  /// Sends the first request, so that a refusal shows now.
  void connect();

  /// Nullopt once `end` has come. Failures that may pass are thrown only after they have lasted for the client's
  /// timeout; others, such as a 410, at once.
  std::optional<Item> next();

  const std::string& resource_version() const { return resource_version_; }

 private:
  void check_history(const Client& client) const;
  std::optional<Item> read();
  bool may_try_again();

  Client client_;
  Query query_;
  std::string resource_version_;
  Instant end_;
  std::optional<WatchStream> stream_;
  Instant connected_{};
  unsigned short_lives_ = 0;        // requests in a row that ended soon and gave nothing
  std::optional<Instant> give_up_;  // set while requests are failing
};

}  // namespace skeg::detail
