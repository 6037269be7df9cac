#include "client/election/term_state.hpp"

#include <chrono>

#include <gtest/gtest.h>

namespace skeg::detail {
namespace {

using namespace std::chrono_literals;
constexpr Instant term_start{1h};

TEST(TermState, LastsUntilItsDeadline) {
  TermState term{term_start + 10s};
  term.move_deadline(term_start + 12s, term_start + 2s);
  EXPECT_TRUE(term.held(term_start + 12s - 1ns));
  EXPECT_FALSE(term.held(term_start + 12s));
}

TEST(TermState, ALateRenewalDoesNotReviveIt) {
  TermState term{term_start + 10s};
  term.move_deadline(term_start + 18s, term_start + 11s);
  EXPECT_FALSE(term.held(term_start + 11s));
}

TEST(TermState, StaysOverForAThreadThatReadTheClockEarlier) {
  TermState term{term_start + 10s};
  ASSERT_FALSE(term.held(term_start + 10s));
  term.move_deadline(term_start + 18s, term_start + 9s);
  EXPECT_FALSE(term.held(term_start + 9s));
}

TEST(TermState, IsOverByTheTimeItsCallbacksRunAndTheyRunOnce) {
  TermState term{term_start + 10s};
  int calls = 0;
  const std::stop_callback callback{term.stop_token(), [&] {
                                      ++calls;
                                      EXPECT_FALSE(term.held(term_start));
                                    }};
  term.end();
  term.end();
  EXPECT_EQ(calls, 1);
}

}  // namespace
}  // namespace skeg::detail
