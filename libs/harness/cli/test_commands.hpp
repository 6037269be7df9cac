#pragma once

#include <string>

#include <CLI/CLI.hpp>

namespace skeg::harness {

// Each subcommand runs when the command line is parsed, and throws if it fails.

/// Adds `test`. Without `--config` it reads `usual_suite` if that exists, and else what `read_suite` finds.
void add_test_command(CLI::App& app, const std::string& usual_suite);

/// Adds `assert` and `errors`.
void add_check_commands(CLI::App& app);

}  // namespace skeg::harness
