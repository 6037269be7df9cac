#include "tenancy/expansion.hpp"

#include <vector>

#include "tenancy/memory.hpp"

namespace skeg::tenancy {

// Not by recursion, since a tree may be 10,000 levels deep.
std::size_t memory_of(const Json& tree) {
  std::size_t bytes = 0;
  std::vector<const Json*> unseen;
  const auto count = [&](const Json& value) {
    bytes += bytes_per_value + (value.is_string() ? value.get_ref<const std::string&>().size() : 0);
    if (value.is_structured()) unseen.push_back(&value);
  };
  for (count(tree); !unseen.empty();) {
    const Json& parent = *unseen.back();
    unseen.pop_back();
    for (auto item = parent.begin(); item != parent.end(); ++item) {
      if (parent.is_object()) bytes += item.key().size();
      count(*item);
    }
  }
  return bytes;
}

void Hold::add(std::size_t bytes) {
  if (allowance_ != nullptr) allowance_->take(bytes);
  bytes_ += bytes;
}

void Hold::release(std::size_t bytes) {
  if (allowance_ != nullptr) allowance_->give_back(bytes);
  bytes_ -= bytes;
}

void Expansion::check(std::size_t bytes, const std::string& source) const {
  if (bytes <= limit - work_ - hold_.bytes()) return;
  throw ExpandsTooFar(source + ": this and what came before it expand to more than 32 MiB");
}

void Expansion::add(std::size_t bytes, const std::string& source) {
  check(bytes, source);
  hold_.add(bytes);
}

void Expansion::add_work(std::size_t bytes, const std::string& source) {
  check(bytes, source);
  work_ += bytes;
}

}  // namespace skeg::tenancy
