#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include <skeg/client/client.hpp>

#include "host/protection/protection.hpp"

namespace skeg::detail {

/// Keeps the finalizers on the operator's Roles and RoleBindings up to date, in the background.
///
/// Every replica runs one, whatever Leases it holds, and it does not use the runtime's caches. Those cannot fill once
/// one of a pair is gone, and the other must still be released then.
class Protector {
 public:
  Protector(const Client& client, const Protection& protection);
  Protector(const Protector&) = delete;
  Protector& operator=(const Protector&) = delete;

  /// Makes a last update, for two seconds at most. Destroy it after the last pass has ended.
  ~Protector();

  /// For a namespace that the selector takes in or lets go. It does not wait.
  void follow(const std::string& namespace_, bool is_watched);

 private:
  class Site;

  void work(const std::stop_token& stop);
  Site* await_due_site(const std::stop_token& stop);

  const Protection protection_;
  std::stop_source cancel_;
  const Client client_;

  std::mutex mutex_;  // It guards the sites' schedules too.
  std::condition_variable_any changed_;
  bool ending_ = false;
  std::list<Site> sites_;
  std::vector<std::jthread> workers_;
};

}  // namespace skeg::detail
