#pragma once

// What stands between the generator's stages: structs, with no trace of the schemas that they came from and none of
// the text that they become.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <skeg/model/kind.hpp>

namespace skeg::generator {

/// The type of a member.
struct TypeRef {
  enum class Form {
    provided,   ///< Exists already; `name` is its C++ spelling.
    generated,  ///< `name` is a key of `Model::structs`.
    optional,
    nullable,
    box,
    list,
    map,
  };

  Form form{};
  std::string name{};
  std::vector<TypeRef> element{};  ///< One, for the forms that hold another type.

  static TypeRef provided(std::string spelling) { return {Form::provided, std::move(spelling), {}}; }
  static TypeRef generated(std::string key) { return {Form::generated, std::move(key), {}}; }
  static TypeRef holding(Form form, TypeRef element) { return {form, {}, {std::move(element)}}; }

  /// The type at the bottom of all containers.
  const TypeRef& leaf() const { return element.empty() ? *this : element.front().leaf(); }
};

/// Where a member is in its struct's protobuf message.
struct WirePlace {
  /// Field numbers. All but the last are of messages that JSON flattens into their parent.
  std::vector<std::uint32_t> path{};
  /// The server writes a zero here in protobuf where it writes nothing in JSON.
  bool zero_is_unset = false;
  std::string_view encoding{};  ///< A name of `Wire`, or empty if plain.
};

struct Member {
  std::string wire_name{};  ///< Empty for the member that holds unknown fields.
  TypeRef type{};
  std::optional<WirePlace> protobuf{};
  bool required = false;
  std::string_view list_type{};  ///< "set", "map", or empty if atomic.
  std::vector<std::string> list_keys{};
  std::string default_json{};  ///< Only for an optional member that is a list's key.
  std::string name{};          ///< In C++, where it is not `member_name(wire_name)`.
  std::string doc{};
};

/// One header and one namespace.
struct Package {
  std::string group{};  ///< The first word of the API group, or "core"; for CRDs, the outer namespace.
  std::string version{};

  friend auto operator<=>(const Package&, const Package&) = default;
};

struct Struct {
  Package package{};
  std::string name{};
  std::vector<Member> members{};
  std::optional<Resource> resource{};  ///< Set for a kind.
  std::string doc{};
  std::vector<std::string> aliases{};  ///< Other names for it.
};

struct Model {
  std::map<std::string, Struct> structs{};
};

/// The text of files, by their path from the root of a project.
using Files = std::map<std::string, std::string>;

}  // namespace skeg::generator
