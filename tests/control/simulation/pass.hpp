#pragma once

#include <optional>

#include "hub.hpp"

namespace skeg::simulation {

/// One running pass, which tells the engine what the runner and the write guard would. While faults last it
/// starts with random reads and writes and may throw at any point. Then it stores a digest of what it reads as status.
/// A source that is not ready holds it up.
class Pass {
 public:
  struct Options {
    std::size_t random_steps = 0;
    bool replies_have_fingerprints = false;
  };

  Pass(World& world, Server& server, Hub& hub, Checkers& checkers, detail::Engine::Dispatch dispatch, Options options);

  /// A read, a request reaching the server, a reply reaching the pass, or its end. False once it has ended.
  bool step();

  /// The server restarted under the request in flight.
  void lose_connection();

 private:
  enum class Phase { confirming, random, reading, storing, ending };

  // A write, or else a live read.
  struct Request {
    Kind kind = parent;
    Slot slot = 0;
    std::optional<Write> write{};
    std::vector<std::string> cached_uids{};
    bool confirms = false;
    std::optional<Server::Reply> reply{};
    bool lost = false;
  };

  void confirm();
  void act_at_random();
  void write_at_random(Cache cache, Slot slot);
  void read_for_status();
  void store_status();
  void end();

  void hold(Cache cache);
  Standing read_standing(Place place);
  bool may_read(const Query& query);
  std::vector<detail::RecordPtr> read(const Query& query);
  StatePtr newest() const;
  void send(Kind kind, Slot slot, std::optional<Write> write);
  void advance_request();
  void receive(const Request& request);
  detail::Observations observations_of(const StatePtr& state) const;
  std::vector<CacheId> cache_ids(Kind kind) const;
  void acknowledge(const Request& request, const std::vector<std::string>& cached, const StatePtr& present);
  void fail();

  World& world_;
  Server& server_;
  Hub& hub_;
  CacheChecker& caches_;
  PassChecker& passes_;
  detail::Engine::Dispatch dispatch_;
  Options options_;
  StatePtr object_;
  std::string name_;

  Phase phase_ = Phase::confirming;
  std::optional<Request> request_;
  std::vector<Query> unread_;
  std::uint64_t status_ = 0;
  bool holds_on_demand_ = false;
  bool status_stored_ = false;
  detail::Ending ending_;
};

/// `content` with one field changed at random.
Content altered(World& world, const Server& server, Content content);

}  // namespace skeg::simulation
