#pragma once

#include <string>
#include <string_view>

namespace skeg::plans {

/// The raw bytes of the digest. It is only for the dependency hash, which must equal KUDO's.
std::string md5(std::string_view bytes);

}  // namespace skeg::plans
