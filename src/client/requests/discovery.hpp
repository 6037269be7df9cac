#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <skeg/model/kind.hpp>

namespace skeg::detail {

/// The kinds that discovery has shown so far. Safe to use from any thread.
class KnownKinds {
 public:
  std::optional<Resource> find(std::string_view api_version, std::string_view kind) const;
  void learn(const std::vector<Resource>& resources);
  void forget(const Resource& resource);

 private:
  mutable std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, Resource> resources_;
};

}  // namespace skeg::detail
