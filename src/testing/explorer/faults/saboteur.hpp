#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "client/requests/call.hpp"
#include "testing/explorer/faults/fault.hpp"
#include "testing/explorer/ledger.hpp"

namespace skeg::detail {

/// Numbers the writes of an operator's passes, and makes the one that a fault names go wrong. Thread-safe.
class Saboteur : public std::enable_shared_from_this<Saboteur> {
 public:
  /// The writes that cause a conflict are entered in `ledger` as the scenario's.
  Saboteur(Fault fault, std::shared_ptr<Ledger> ledger) : fault_(std::move(fault)), ledger_(std::move(ledger)) {}

  /// A view whose writes are subject to the fault.
  Client meddling(const Client& client);

  void begin_stage(std::size_t stage);
  std::vector<NumberedWrite> stage_writes() const;

  /// Writes count only between these two. `cut_off` is called for a crash.
  void begin_pass(std::function<void()> cut_off);

  struct PassWrites {
    std::vector<std::string> lines{};
    bool crashed = false;
  };
  PassWrites end_pass();

  bool has_fired() const;

 private:
  using Next = std::function<Reply(Call&)>;

  bool is_target(const Call& call);
  Reply strike(Call& call, const Next& next);
  Reply collide(Call& call, const Next& next);
  void fire(const std::string& line);

  const Fault fault_;
  const std::shared_ptr<Ledger> ledger_;
  mutable std::mutex mutex_;
  std::size_t stage_ = 0;
  std::vector<NumberedWrite> stage_writes_;
  std::function<void()> cut_off_;
  PassWrites pass_;
  bool fired_ = false;
};

}  // namespace skeg::detail
