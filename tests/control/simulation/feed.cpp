#include "feed.hpp"

#include <limits>
#include <utility>

namespace skeg::simulation {

using Action = detail::ListWatch::Action;

Feed::Feed(World& world, const Server& server, CacheChecker& caches, PassChecker& passes, SourceId cache)
    : world_(world),
      server_(server),
      caches_(caches),
      passes_(passes),
      cache_(cache),
      server_streams_(world.chance(50)),
      machine_({.relist_every = relist_every}) {}

bool Feed::step() {
  if (connection_lost_) {
    cut(world_.chance(50));
    return true;
  }
  if (phase_ == Phase::watching) return deliver();
  if (phase_ == Phase::listing) {
    end_list();
    return true;
  }
  const detail::ListWatch::Step next = machine_.next(world_.now);
  not_before_ = next.not_before;
  if (not_before_ > world_.now) return false;
  send(next);
  return true;
}

void Feed::cut(bool cleanly) {
  if (!cleanly || phase_ != Phase::watching) return fail(Failure::other);
  world_.log("feed ", cache_, ": the watch closes");
  phase_ = Phase::idle;
  connection_lost_ = false;
  missed_up_to_ = std::numeric_limits<Version>::max();
  missed_until_ = Instant::max();
  machine_.watch_closed(world_.now, world_.jitter());
  known_broken_ = machine_.freshness().broken;  // A watch that ends at once counts as a failure.
  report();
}

void Feed::send_bookmark() {
  if (phase_ != Phase::watching || connection_lost_ || position_ > server_.version()) return;
  world_.log("feed ", cache_, ": bookmark ", position_);
  cursor_ = position_;
  machine_.advanced(std::to_string(cursor_));
  world_.engine.observe_bookmark(cache_, std::to_string(cursor_));
  caches_.delivered(cache_, cursor_);
}

void Feed::relist() {
  world_.log("feed ", cache_, ": told to list again");
  phase_ = Phase::idle;
  machine_.relist();
}

std::optional<Instant> Feed::waits_until() const {
  return phase_ == Phase::idle ? std::optional(not_before_) : std::nullopt;
}

void Feed::check_start(const detail::Engine::Dispatch& dispatch) const {
  const StatePtr& object = state_of(dispatch.record);
  require(!known_broken_, "promise 3: a pass started for ", object, " while its watch was broken");
  if (dispatch.may_be_stale || world_.now >= missed_until_ || caches_.is_misled(cache_)) return;
  const std::optional<Version> deletion = server_.deletion_of(object->uid);
  require(!deletion || *deletion > missed_up_to_, "promise 3: a pass trusts ", object, ", deleted during a break");
}

void Feed::send(const detail::ListWatch::Step& step) {
  if (step.action == Action::watch) return open_watch(std::stoull(step.version));
  if (step.action == Action::verify) {
    world_.log("feed ", cache_, ": the server says it is at ", server_.version());
    verified_at_ = server_.version();
    machine_.verified(std::to_string(verified_at_));
    require(verified_at_ >= cursor_ || machine_.action() != Action::watch, "a watch resumes on a restored server");
    return;
  }
  world_.log("feed ", cache_, ": lists at ", server_.version());
  world_.engine.begin_list(cache_);
  caches_.list_began(cache_);
  if (step.action == Action::stream) {
    machine_.watch_opened(world_.now);
    if (!server_streams_) return fail(Failure::refused);
  }
  phase_ = Phase::listing;
  listed_at_ = server_.version();
  listed_.clear();
  for (Slot slot = 0; slot < world_.slot_count; ++slot) {
    if (const StatePtr state = in_scope(cache_, server_.get(kind_of(cache_), slot))) {
      listed_.push_back(observation_of(cache_, state, true).record);
    }
  }
}

void Feed::end_list() {
  world_.log("feed ", cache_, ": the list at ", listed_at_, " arrives");
  const bool streamed = machine_.action() == Action::stream;
  const bool rewound = listed_at_ < cursor_;
  if (caches_.is_misled(cache_)) noticed_restore_ = rewound;
  position_ = cursor_ = listed_at_;
  missed_until_ = {};
  detail::sort_by_key(listed_);
  world_.engine.end_list(cache_, std::exchange(listed_, {}), std::to_string(cursor_), world_.now);
  machine_.listed(std::to_string(cursor_), world_.now);
  caches_.list_ended(cache_, cursor_);
  caches_.check();
  if (rewound) passes_.rewound();

  just_listed_ = !streamed;
  phase_ = streamed ? Phase::watching : Phase::idle;
  if (!streamed) return;
  known_broken_ = false;
  report();
}

// A server that has not reached the version accepts the watch, and says nothing until it has.
void Feed::open_watch(Version version) {
  world_.log("feed ", cache_, ": watches from ", version);
  machine_.watch_opened(world_.now);
  if (!std::exchange(just_listed_, false)) {
    missed_up_to_ = verified_at_;
    missed_until_ = world_.now + (known_broken_ ? 30s : 2s);
  }
  phase_ = Phase::watching;
  position_ = version;
  known_broken_ = false;
  report();
  if (server_.can_watch_from(version)) return;
  fail(Failure::history_lost);
  require(machine_.action() == Action::list || machine_.action() == Action::stream,
          "an expired version is tried again");
}

bool Feed::deliver() {
  while (position_ < server_.version()) {
    const Change& change = server_.change(++position_);
    if (change.subject().kind != kind_of(cache_)) continue;
    const StatePtr before = in_scope(cache_, change.before);
    const StatePtr after = in_scope(cache_, change.after);
    if (!before && !after) continue;

    world_.log("feed ", cache_, ": event ", position_);
    cursor_ = position_;
    machine_.advanced(std::to_string(cursor_));
    caches_.delivered(cache_, cursor_);
    if (after) {
      world_.engine.observe(cache_, observation_of(cache_, after, true), world_.now);
    } else {  // Leaving the selector looks the same as a deletion.
      world_.engine.observe_deletion(
          cache_, {.key = key_of(before->slot), .uid = std::to_string(before->uid), .version = std::to_string(cursor_)},
          world_.now);
      caches_.delivered_deletion(cache_, before->uid);
    }
    return true;
  }
  return false;
}

void Feed::fail(Failure failure) {
  world_.log("feed ", cache_, ": the request fails");
  phase_ = Phase::idle;
  connection_lost_ = false;
  if (failure != Failure::refused) {
    known_broken_ = true;
    just_listed_ = false;
  }
  machine_.failed(failure, {}, world_.now, world_.jitter());
  report();
}

void Feed::report() { world_.engine.set_freshness(cache_, machine_.freshness()); }

}  // namespace skeg::simulation
