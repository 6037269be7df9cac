// Logs what its ConfigMaps ask for. With the one argument `burst` it needs no cluster: it logs and ends.

#include <array>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <skeg/k8s/core/v1.hpp>
#include <skeg/skeg.hpp>

using skeg::k8s::core::v1::ConfigMap;
using skeg::k8s::core::v1::Secret;

namespace {

void talk(const skeg::Log& log, std::string_view speaker, int lines) {
  const std::string padding(1000, 'x');
  for (int line = 0; line < lines; ++line) log.info("said {} {} {}", speaker, line, padding);
}

/// As if another user had made it.
void forbid_opening_standard_error() {
  __user_cap_header_struct self{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> none{};
  if (fchmod(STDERR_FILENO, 0) != 0 || syscall(SYS_capset, &self, none.data()) != 0) std::abort();
}

skeg::Outcome reconcile(const ConfigMap& map, skeg::Pass<ConfigMap>& pass) {
  if (map.data.contains("done")) return skeg::done();
  if (map.data.contains("lines")) talk(pass.log(), map.metadata.name, std::stoi(map.data.at("lines")));
  if (map.data.contains("quote")) {
    const std::string password = pass.client().get<Secret>(map.data.at("quote")).value().data.at("password").str();
    std::string text;
    while (text.size() < 5'000'000) text += password + " \u20ac\"\n" + std::string(50, ' ');
    pass.log().warning("{}", text);
    throw std::runtime_error(text);
  }
  if (map.data.contains("throw")) throw std::runtime_error(std::string(std::stoul(map.data.at("throw")), 'x'));
  pass.client().patch<ConfigMap>(map.metadata.name, skeg::Patch::merge({{"data", {{"done", "yes"}}}}));
  while (map.data.contains("print")) std::puts("until standard output is full");
  return skeg::done();
}

struct LastWords {
  ~LastWords() {
    if (are_wanted) talk(skeg::Log(), "static", 200);
  }
  bool are_wanted = false;
} last_words;

}  // namespace

int main(int argc, char** argv) {
  if (std::getenv("TALKER_MAY_NOT_REOPEN") != nullptr) forbid_opening_standard_error();
  if (argc == 2 && argv[1] == std::string_view("burst")) {
    last_words.are_wanted = true;
    std::vector<std::jthread> threads;
    for (const char* speaker : {"a", "b", "c", "d"}) threads.emplace_back(talk, skeg::Log(), speaker, 2000);
    return 0;
  }
  skeg::Operator op{"talker"};
  op.control<ConfigMap>(reconcile);
  return op.main(argc, argv);
}
