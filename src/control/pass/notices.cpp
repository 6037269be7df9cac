#include "control/pass/notices.hpp"

#include "control/events/reason.hpp"
#include "support/text/utf8.hpp"

namespace skeg::detail {

void Notices::send_event(const std::string& reason, const std::string& note, const EventOptions& options) const {
  constexpr std::size_t longest_note = 1024;
  events_.record({.controller = options.source.empty() ? primary_.spec.name : options.source,
                  .api_version = primary_.resource().api_version(),
                  .kind = primary_.resource().kind,
                  .object = primary_.key(),
                  .uid = primary_.record->uid,
                  .warning = options.warning,
                  .reason = as_reason(reason),
                  .action = as_reason(options.action),
                  .note = to_valid_utf8(masked(note), longest_note),
                  .annotations = options.annotations},
                 may_write_);
}

}  // namespace skeg::detail
