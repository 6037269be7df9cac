#include <algorithm>
#include <utility>

#include "gotemplate/functions/functions.hpp"
#include "gotemplate/lexer.hpp"
#include "gotemplate/numbers.hpp"
#include "gotemplate/syntax.hpp"
#include "gotemplate/unicode.hpp"

namespace skeg::gotemplate::detail {
namespace {

/// The variables in sight within one definition.
class Scope {
 public:
  Scope() { declare("$"); }

  std::size_t declare(std::string_view name) {
    slots_[name].push_back(names_.size());
    names_.push_back(name);
    most_ = std::max(most_, names_.size());
    return names_.size() - 1;
  }

  std::optional<std::size_t> find(std::string_view name) const {
    const auto found = slots_.find(name);
    return found == slots_.end() || found->second.empty() ? std::nullopt : std::optional(found->second.back());
  }

  void shrink_to(std::size_t size) {
    for (; names_.size() > size; names_.pop_back()) slots_[names_.back()].pop_back();
  }

  std::size_t size() const { return names_.size(); }
  std::size_t most() const { return most_; }

 private:
  std::vector<std::string_view> names_{};
  std::map<std::string_view, std::vector<std::size_t>> slots_{};
  std::size_t most_ = 0;
};

bool says_nothing(const Definition& definition) {
  return std::ranges::all_of(definition.body, [](const Node& node) {
    return node.type == Node::Type::text && node.text.find_first_not_of(" \t\r\n") == std::string_view::npos;
  });
}

class Parser {
 public:
  explicit Parser(Program& program) : program_(program), lexer_(program.name, program.source) { take(); }

  void parse_file() {
    program_.main.body = parse_body();
    program_.main.slots = scope_.most();
    if (token_.type != Type::end_of_file) fail("{{" + std::string(token_.text) + "}} belongs to no block");
  }

 private:
  using Type = Token::Type;

  [[noreturn]] void fail(const std::string& cause) const { fail_at(program_.name, token_.line, cause); }

  [[noreturn]] void unexpected(const char* wanted) const {
    const std::string found = token_.type == Type::close   ? "}}"
                              : token_.type == Type::field ? "." + excerpt(token_.text)
                                                           : excerpt(token_.text);
    fail(std::string("expected ") + wanted + " but found " + found);
  }

  Token take() {
    // No token adds more than this to the tree.
    constexpr std::size_t bytes_per_token = 256;
    if (++tokens_ * bytes_per_token + program_.source.size() > program_.limits.memory_bytes) {
      fail("the template takes more memory than the limit of " + std::to_string(program_.limits.memory_bytes) +
           " bytes");
    }
    if (program_.meter) program_.meter(bytes_per_token);
    taken_end_ = token_.text.data() + token_.text.size();
    return std::exchange(token_, lexer_.next());
  }

  std::string_view source_since(const char* start) const { return {start, taken_end_}; }
  const char* position() const { return token_.text.data() - (token_.type == Type::field ? 1 : 0); }

  void take_close() {
    if (token_.type != Type::close) unexpected("}}");
    take();
  }

  void descend() {
    if (++depth_ > program_.limits.depth) {
      fail("the template is nested deeper than the limit of " + std::to_string(program_.limits.depth) + " levels");
    }
  }

  /// Stops at the word `end` or `else`, or at the end of the file.
  std::vector<Node> parse_body() {
    std::vector<Node> body;
    while (token_.type != Type::end_of_file) {
      const Token first = take();
      if (first.type == Type::text) {
        body.push_back({.line = first.line, .text = first.text});
      } else if (token_.is_word("end") || token_.is_word("else")) {
        break;
      } else if (token_.is_word("define")) {
        if (depth_ > 0) fail("define cannot be inside a block");
        const Token keyword = take();
        const std::string_view name = take_string();
        take_close();
        parse_definition(keyword, name);
      } else {
        body.push_back(parse_action());
      }
    }
    return body;
  }

  Node parse_action() {
    if (token_.is_word("if")) return parse_block(Node::Type::if_block);
    if (token_.is_word("with")) return parse_block(Node::Type::with_block);
    if (token_.is_word("range")) return parse_block(Node::Type::range_block);
    if (token_.is_word("template") || token_.is_word("block")) return parse_call();
    Node node{.type = Node::Type::action, .line = token_.line};
    if (token_.is_word("break") || token_.is_word("continue")) {
      if (loops_ == 0) fail("{{" + std::string(token_.text) + "}} is outside any range");
      node.type = take().is_word("break") ? Node::Type::break_loop : Node::Type::continue_loop;
    } else {
      node.pipeline = parse_pipeline();
    }
    take_close();
    return node;
  }

  Node parse_block(Node::Type type) {
    descend();
    const Token keyword = take();
    const bool is_range = type == Node::Type::range_block;
    const std::size_t outside = scope_.size();
    Node node{.type = type, .line = keyword.line};
    for (bool has_pipeline = true;;) {
      Branch& branch = node.branches.emplace_back();
      if (has_pipeline) branch.pipeline = parse_pipeline(is_range);
      take_close();
      const std::size_t before_body = scope_.size();
      const std::size_t loops = std::exchange(loops_, loops_ + (is_range && has_pipeline ? 1 : 0));
      branch.body = parse_body();
      loops_ = loops;
      scope_.shrink_to(before_body);
      if (!has_pipeline || !token_.is_word("else")) break;
      take();
      has_pipeline = !is_range && token_.is_word(keyword.text);
      if (has_pipeline) take();
    }
    scope_.shrink_to(outside);
    take_end(keyword);
    return node;
  }

  void take_end(const Token& keyword) {
    if (token_.type == Type::end_of_file) {
      fail_at(program_.name, keyword.line, "{{" + std::string(keyword.text) + "}} has no {{end}}");
    }
    if (!token_.is_word("end")) unexpected("end");
    take();
    take_close();
    --depth_;
  }

  Node parse_call() {
    const Token keyword = take();
    Node node{.type = Node::Type::call, .line = keyword.line, .text = take_string()};
    if (keyword.is_word("block") || token_.type != Type::close) node.pipeline = parse_pipeline();
    take_close();
    if (keyword.is_word("block")) parse_definition(keyword, node.text);
    return node;
  }

  void parse_definition(const Token& keyword, std::string_view name) {
    descend();
    Scope outer = std::exchange(scope_, Scope());
    const std::size_t loops = std::exchange(loops_, 0);
    Definition definition{.body = parse_body(), .slots = scope_.most()};
    loops_ = loops;
    scope_ = std::move(outer);
    take_end(keyword);

    Definition& known = program_.definitions[name];
    if (!known.body.empty() && says_nothing(definition)) return;
    if (!says_nothing(known)) {
      fail_at(program_.name, keyword.line, "the template \"" + excerpt(name) + "\" is defined twice");
    }
    known = std::move(definition);
  }

  bool at_declaration() const {
    if (token_.type != Type::variable) return false;
    const Token next = Lexer(lexer_).next();
    return next.is_symbol(":=") || next.is_symbol("=") || next.is_symbol(",");
  }

  Pipeline parse_pipeline(bool is_range = false) {
    Pipeline pipeline;
    const char* start = position();
    std::vector<Token> variables;
    if (at_declaration()) {
      variables.push_back(take());
      if (is_range && token_.is_symbol(",")) {
        take();
        if (token_.type != Type::variable) unexpected("a variable");
        variables.push_back(take());
      }
      if (!token_.is_symbol(":=") && !token_.is_symbol("=")) unexpected(":= or =");
      pipeline.assigns = take().is_symbol("=");
    }
    do {
      pipeline.commands.push_back(parse_command(!pipeline.commands.empty()));
      if (token_.is_symbol("|")) take();
    } while (token_.type != Type::close && !token_.is_symbol(")"));
    // Only now, since `$x := $x` reads the outer variable.
    for (const Token& variable : variables) {
      pipeline.targets.push_back(pipeline.assigns ? slot_of(variable) : scope_.declare(variable.text));
    }
    pipeline.source = source_since(start);
    return pipeline;
  }

  Command parse_command(bool is_piped_into) {
    Command command;
    do {
      if (!command.empty() && !token_.after_space) unexpected("a space");
      command.push_back(parse_operand());
    } while (token_.type != Type::close && !token_.is_symbol(")") && !token_.is_symbol("|"));
    const Operand& first = command.front();
    if (is_piped_into && first.type == Operand::Type::literal) {
      fail("cannot pipe into " + excerpt(first.source) + ", which is not a function");
    }
    return command;
  }

  Operand parse_operand() {
    const char* start = position();
    Operand operand{.line = token_.line};
    if (token_.type == Type::field) {
      operand.type = Operand::Type::dot;
      operand.fields.push_back(take().text);
    } else {
      parse_term(operand);
    }
    const bool takes_fields =
        operand.type != Operand::Type::literal && (operand.type != Operand::Type::dot || !operand.fields.empty());
    while (takes_fields && token_.type == Type::field && !token_.after_space) operand.fields.push_back(take().text);
    operand.source = source_since(start);
    return operand;
  }

  void parse_term(Operand& operand) {
    if (token_.type == Type::string) {
      operand.literal = take_string();
      return;
    }
    if (token_.type == Type::number) {
      operand.literal = number();
    } else if (token_.type == Type::character) {
      operand.literal = character();
    } else if (token_.is_word("true") || token_.is_word("false")) {
      operand.literal = token_.is_word("true");
    } else if (token_.type == Type::dot) {
      operand.type = Operand::Type::dot;
    } else if (token_.type == Type::variable) {
      operand.type = Operand::Type::variable;
      operand.slot = slot_of(token_);
    } else if (token_.is_symbol("(")) {
      descend();
      take();
      operand.type = Operand::Type::parentheses;
      operand.pipeline = &program_.parenthesised.emplace_back(parse_pipeline());
      if (!token_.is_symbol(")")) unexpected(")");
      --depth_;
    } else if (token_.type != Type::word) {
      unexpected("a value");
    } else if (!token_.is_word("nil")) {
      operand.type = Operand::Type::function;
      operand.function = find_function(token_.text);
      if (!operand.function) fail("function \"" + excerpt(token_.text) + "\" not defined");
    }
    take();
  }

  std::size_t slot_of(const Token& variable) const {
    const std::optional<std::size_t> slot = scope_.find(variable.text);
    if (!slot) fail_at(program_.name, variable.line, "undefined variable " + excerpt(variable.text));
    return *slot;
  }

  std::string_view take_string() {
    if (token_.type != Type::string) unexpected("a quoted name");
    std::optional<std::string> text = unquote(token_.text);
    if (!text) fail("the string " + excerpt(token_.text) + " has a malformed escape");
    take();
    return program_.strings.emplace_back(std::move(*text));
  }

  Value character() const {
    const std::optional<std::string> text = unquote(token_.text);
    if (!text || count_runes(*text) != 1) fail(excerpt(token_.text) + " is not one character");
    std::string_view bytes = *text;
    return Value::go_int(take_rune(bytes).code);
  }

  Value number() const {
    if (const auto integer = parse_integer(token_.text)) return Value::go_int(*integer);
    if (token_.text.find_first_of(".eEpP") != std::string_view::npos) {
      if (const auto real = parse_double(token_.text)) return *real;
    }
    fail(excerpt(token_.text) + " is not an integer or a float of 64 bits");
  }

  Program& program_;
  Lexer lexer_;
  Token token_{};
  const char* taken_end_ = nullptr;
  Scope scope_{};
  std::size_t tokens_ = 0;
  std::size_t depth_ = 0;
  std::size_t loops_ = 0;
};

}  // namespace

Program::Program(std::string file_name, std::string_view text, const Limits& bounds, Meter counter)
    : name(std::move(file_name)),
      source(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0)),
      limits(bounds),
      meter(std::move(counter)) {
  Parser(*this).parse_file();
}

}  // namespace skeg::gotemplate::detail
