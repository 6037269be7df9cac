#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <skeg/model/json.hpp>

namespace skeg::detail {

/// A place in a kubeconfig or an ExecCredential. Null and absent read as empty; a value of the wrong type throws a
/// `ConfigError` that names the place and never the value. It does not own the document.
class ConfigNode {
 public:
  /// `source`, such as "kubeconfig /home/ada/.kube/config", begins every error.
  ConfigNode(const Json& root, std::string source);

  ConfigNode operator[](std::string_view key) const;
  std::vector<ConfigNode> items() const;
  std::vector<std::string> keys() const;

  bool present() const { return !value_->is_null(); }
  const Json& json() const { return *value_; }
  std::string text() const;
  std::vector<std::string> texts() const;
  bool flag() const;
  /// The bytes of base64 text.
  std::string data() const;

  /// Throws "SOURCE: PATH PROBLEM".
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  ConfigNode child(const Json& value, std::string path) const;
  void expect(Json::value_t type, std::string_view problem) const;

  const Json* value_;
  std::string source_;
  std::string path_;
};

}  // namespace skeg::detail
