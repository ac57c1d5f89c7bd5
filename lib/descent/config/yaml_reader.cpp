#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <sstream>
#include <utility>

#include "descent/config/yaml.hpp"
#include "descent/config/yaml_scalar.hpp"
#include "descent/config/yaml_text.hpp"
#include "descent/config/yaml_tree.hpp"
#include "descent/core/text.hpp"

namespace descent {
namespace {

constexpr std::string_view plain_tag = "?";
constexpr std::string_view quoted_tag = "!";

bool is_standard_tag(const std::string& tag, std::string_view name) {
  return tag == fmt::format("tag:yaml.org,2002:{}", name);
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Passes yaml-cpp's events on to a YamlTree, and reports what is valid YAML but surely a slip.
class YamlReader final : public YAML::EventHandler {
 public:
  YamlReader(std::string_view text, std::shared_ptr<const Source> source, Problems& problems)
      : source_(std::move(source)), text_(detail::prepare_yaml(text, source_)), tree_(problems) {}

  Value read() {
    try {
      return read_only_document();
    } catch (const YAML::Exception& error) {
      detail::refuse_syntax({.message = error.msg,
                             .line = error.mark.line + 1,
                             .last_good_line = line_,
                             .open_bracket_line = tree_.open_bracket_line()},
                            text_, source_);
    }
  }

  void OnDocumentStart(const YAML::Mark& mark) override { document_start_ = mark; }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    tree_.add_scalar(Value().from(reach(mark)), true, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    tree_.add_alias(anchor, reach(mark));
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    const bool plain = tag == plain_tag;
    if (plain) {
      check_plain(text, mark);
    }
    Value scalar = plain ? detail::plain_scalar(text) : tagged_scalar(text, tag, mark);
    tree_.add_scalar(scalar.from(reach(mark)), plain, anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    check_tag(tag, "seq", mark);
    tree_.open(Value::list().from(reach(mark)), style == YAML::EmitterStyle::Flow, anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    check_tag(tag, "map", mark);
    tree_.open(Value::map().from(reach(mark)), style == YAML::EmitterStyle::Flow, anchor);
  }

  void OnSequenceEnd() override { tree_.close(); }
  void OnMapEnd() override { tree_.close(); }

 private:
  /// Empty documents, as after a closing `---`, do not count.
  Value read_only_document() {
    std::istringstream stream(text_);
    YAML::Parser parser(stream);
    Value root;
    int previous_start = -1;
    while (parser.HandleNextDocument(*this)) {
      // At a stray comma yaml-cpp finds empty documents for ever.
      if (std::exchange(previous_start, document_start_.pos) == document_start_.pos) {
        detail::refuse_at(reach(document_start_), "a stray comma or bracket; remove it");
      }
      Value document = tree_.take_root();
      if (root.is_null()) {
        root = std::move(document);
      } else if (!document.is_null()) {
        detail::refuse_at(reach(document_start_),
                          "a second YAML document starts here, but a config is just one; remove "
                          "any `---`, and indent all top-level keys alike");
      }
    }
    return root;
  }

  Origin reach(const YAML::Mark& mark) {
    line_ = mark.line + 1;
    return {source_, line_};
  }

  Value tagged_scalar(const std::string& text, const std::string& tag, const YAML::Mark& mark) {
    Value typed = detail::plain_scalar(text);
    if ((is_standard_tag(tag, "float") && typed.is_number()) ||
        (is_standard_tag(tag, "int") && typed.kind() == Value::Kind::integer) ||
        (is_standard_tag(tag, "bool") && typed.kind() == Value::Kind::boolean)) {
      return typed;
    }
    check_tag(tag, "str", mark);
    return text;
  }

  void check_tag(const std::string& tag, std::string_view standard, const YAML::Mark& mark) {
    if (!tag.empty() && tag != plain_tag && tag != quoted_tag && !is_standard_tag(tag, standard)) {
      tree_.report(reach(mark), fmt::format("the tag {} is not supported here; remove it, or quote "
                                            "a text that starts with `!`",
                                            quote(tag)));
    }
  }

  void check_plain(const std::string& text, const YAML::Mark& mark) {
    if (detail::has_false_space(text)) {
      detail::refuse_at(reach(mark), detail::false_space_message);
    }
    if (text.starts_with("\u201C") || text.starts_with("\u2018")) {
      tree_.report(reach(mark), "curly quotes do not quote in YAML; use straight ones");
    }
    if (!tree_.expects_bracketed_key()) {
      return;
    }
    if (follows_decimal_comma(text, static_cast<std::size_t>(mark.pos))) {
      tree_.report(reach(mark), "a comma splits a number in two; write it like 0.1 or 1000");
    } else if (text.find(':') != std::string::npos) {
      tree_.report(reach(mark), quote(text) + " needs a space after its colon");
    }
  }

  /// Whether a key is the `1` of `{rate: 0,1}`: digits on both sides of a comma, and no value.
  bool follows_decimal_comma(const std::string& key, std::size_t position) const {
    return position >= 2 && position + key.size() < text_.size() && is_digit(text_[position - 2]) &&
           text_[position - 1] == ',' && is_digit(text_[position]) &&
           text_[position + key.size()] != ':';
  }

  std::shared_ptr<const Source> source_;
  std::string text_;
  detail::YamlTree tree_;
  YAML::Mark document_start_;
  int line_ = 0;
};

}  // namespace

Value parse_yaml(std::string_view text, std::shared_ptr<const Source> source, Problems& problems) {
  return YamlReader(text, std::move(source), problems).read();
}

}  // namespace descent
