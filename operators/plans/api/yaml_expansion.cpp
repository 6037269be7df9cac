#include "plans/api/yaml_expansion.hpp"

#include <map>
#include <new>

#include <yaml.h>

#include <skeg/model/yaml.hpp>

namespace skeg::plans {
namespace {

using tenancy::bytes_per_value;
using tenancy::Expansion;

/// Adds up libyaml's events, and builds nothing.
class YamlScale {
 public:
  explicit YamlScale(std::string_view text) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  }

  YamlScale(const YamlScale&) = delete;
  YamlScale& operator=(const YamlScale&) = delete;

  ~YamlScale() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  /// False if it gave up before the end.
  bool weigh() {
    constexpr std::size_t deepest = 100;  // libyaml's time grows as values times depth.
    while (event_.type != YAML_STREAM_END_EVENT) {
      yaml_event_delete(&event_);
      if (open_.size() > deepest || total() > Expansion::limit || yaml_parser_parse(&parser_, &event_) == 0) {
        return false;
      }
      weigh_event();
    }
    return true;
  }

  std::size_t total() const { return values_ + anchored_; }

 private:
  struct Collection {
    std::string anchor{};
    std::size_t values_before = 0;
    bool is_mapping = false;
    bool expects_key = false;
  };

  static std::string name_of(const yaml_char_t* anchor) {
    return anchor != nullptr ? reinterpret_cast<const char*>(anchor) : "";
  }

  void weigh_event() {
    const yaml_event_type_t type = event_.type;
    if (type == YAML_SCALAR_EVENT) {
      const std::size_t bytes = bytes_per_value + event_.data.scalar.length;
      values_ += !open_.empty() && open_.back().expects_key ? event_.data.scalar.length : bytes;
      finish(name_of(event_.data.scalar.anchor), bytes);
    } else if (type == YAML_ALIAS_EVENT) {
      values_ += anchors_[name_of(event_.data.alias.anchor)];
      finish("", 0);
    } else if (type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT) {
      const bool is_mapping = type == YAML_MAPPING_START_EVENT;
      open_.push_back({name_of(is_mapping ? event_.data.mapping_start.anchor : event_.data.sequence_start.anchor),
                       values_, is_mapping, is_mapping});
      values_ += bytes_per_value;
    } else if (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT) {
      const Collection closed = std::move(open_.back());
      open_.pop_back();
      finish(closed.anchor, values_ - closed.values_before);
    }
  }

  void finish(const std::string& anchor, std::size_t bytes) {
    if (!open_.empty() && open_.back().is_mapping) open_.back().expects_key = !open_.back().expects_key;
    if (!anchor.empty()) anchored_ += anchors_[anchor] = bytes;
  }

  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::vector<Collection> open_;
  std::map<std::string, std::size_t> anchors_;
  std::size_t values_ = 0;
  std::size_t anchored_ = 0;  // The parser keeps a copy of what has an anchor.
};

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

}  // namespace

YamlForecast forecast_yaml(std::string_view text) {
  if (text.empty()) return {};
  YamlScale scale(text);
  // libyaml takes quadratic time over %TAG, and reads byte order marks otherwise than `parse_yaml`.
  const bool is_plain = !holds(text, "%TAG") && !holds(text, "\xEF\xBB\xBF") && !holds(text, {"\0", 1});
  if (is_plain && scale.weigh()) return {scale.total(), scale.total()};
  return {scale.total(), scale.total() + (holds(text, "&") ? Expansion::limit : text.size() * bytes_per_value)};
}

std::vector<Json> expand_yaml(std::string_view text, const std::string& source, Expansion& expansion,
                              const std::string& title) {
  const YamlForecast forecast = forecast_yaml(text);
  expansion.check(forecast.certain, title);
  tenancy::Hold parsing(expansion.allowance());
  parsing.add(forecast.possible);
  std::vector<Json> documents = parse_yaml(text, source);
  parsing.release(forecast.possible);
  for (const Json& document : documents) expansion.add(tenancy::memory_of(document), title);
  return documents;
}

}  // namespace skeg::plans
