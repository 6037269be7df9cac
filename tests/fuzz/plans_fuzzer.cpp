#include <cstddef>
#include <cstdint>
#include <string_view>

#include <skeg/model/error.hpp>

#include "plans/api/render.hpp"
#include "plans/controller/objects/health.hpp"
#include "plans/controller/objects/translation.hpp"
#include "plans/controller/tasks/pipe_files.hpp"

namespace {

template <class Action>
bool is_accepted(Action action) try {
  action();
  return true;
} catch (const skeg::Error&) {
  return false;
} catch (const skeg::Json::exception&) {
  return false;
}

}  // namespace

// What a package renders and what a Pipe's Pod gives are read or refused.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace skeg::plans;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  is_accepted([&] { first_file_in_tar(text); });
  is_accepted([&] { parse_env_file(text); });
  is_accepted([&] {
    skeg::tenancy::Expansion expansion(nullptr);
    for (skeg::Json& object : split_objects(text, "fuzz", expansion)) {
      drop_unset_fields(object);
      translate_removed_api(object);
      complaint_about(object);
    }
  });
  return 0;
}
