#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <skeg/control/pass.hpp>

namespace skeg::bundles {

/// The kinds that Smith could have made objects of. It kept no record, so each Bundle's are looked for among all these.
/// For any thread.
class SmithKinds {
 public:
  using Moment = std::chrono::system_clock::time_point;

  /// A CRD that has just been given `SupportEnabled` may be missing for a minute, and wakes no Bundle.
  std::vector<Resource> all(PassBase& pass, const std::string& bundle_uid);

  /// Leaves out a kind that the Bundle's account is denied, or each pass would ask again.
  void set_aside(const Resource& resource, const std::string& bundle_uid, Moment until);

 private:
  using BundleAndKind = std::pair<std::string, std::string>;

  struct Custom {
    std::string crd_version{};
    std::optional<Resource> resource{};
  };

  bool is_set_aside(const BundleAndKind& which, Moment now);
  std::vector<std::string> enabled_crds(const PassBase& pass);
  std::optional<Resource> defined_by(const ObjectMeta& crd, const Client& client);

  std::mutex listing_mutex_;  // Held during the request, so that passes share one.
  std::vector<std::string> enabled_crds_;
  Moment listed_at_;

  std::mutex mutex_;
  std::map<std::string, Custom> by_crd_name_;
  std::map<BundleAndKind, Moment> set_aside_until_;
  Moment next_sweep_;
};

}  // namespace skeg::bundles
