#pragma once

#include <functional>
#include <string>
#include <utility>

#include <skeg/client/log.hpp>
#include <skeg/control/pass.hpp>

#include "control/events/recorder.hpp"
#include "control/pass/primary.hpp"
#include "control/pass/redactor.hpp"

namespace skeg::detail {

/// What a pass tells people about its object: log lines and Events, with no value of a Secret in them.
class Notices {
 public:
  Notices(const Primary& primary, Redactor& redactor, Log log, EventRecorder& events, std::function<bool()> may_write)
      : primary_(primary),
        redactor_(redactor),
        log_(std::move(log)),
        events_(events),
        may_write_(std::move(may_write)) {}

  const Log& log() const { return log_; }
  std::string masked(std::string text) const { return redactor_.clean(std::move(text)); }
  void send_event(const std::string& reason, const std::string& note, const EventOptions& options) const;

 private:
  const Primary& primary_;
  Redactor& redactor_;
  Log log_;
  EventRecorder& events_;
  std::function<bool()> may_write_;
};

}  // namespace skeg::detail
