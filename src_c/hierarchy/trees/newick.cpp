#include "hierarchy/trees/newick.h"

#include <algorithm>
#include <charconv>

namespace fastmva::trees {

namespace {

// Not the underscore, which a reader turns into a blank unless it is quoted.
bool is_plain(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' ||
         c == '-';
}

void append_name(const std::string& name, std::string& text) {
  if (!name.empty() && std::all_of(name.begin(), name.end(), is_plain)) {
    text += name;
    return;
  }
  text += '\'';
  for (const char c : name) text.append(c == '\'' ? 2 : 1, c);
  text += '\'';
}

// In the fewest digits that read back as the same number.
template <class Number>
void append_number(Number number, std::string& text) {
  char digits[32];
  text.append(digits, std::to_chars(digits, std::end(digits), number).ptr - digits);
}

}  // namespace

std::string newick(const LinkageMatrix& matrix, const std::vector<std::string>& names) {
  const Tree tree(matrix);
  std::string text;
  text.reserve(56 * tree.leaves());
  const auto write = [&](Visit visit) {
    if (visit.stage == Visit::kBefore || visit.stage == Visit::kBetween) {
      text += visit.stage == Visit::kBefore ? '(' : ',';
      return;
    }
    if (visit.stage == Visit::kAfter) {
      text += ')';
    } else {
      names.empty() ? append_number(visit.node, text) : append_name(names.at(visit.node), text);
    }
    if (visit.node == tree.root()) return;
    text += ':';
    append_number(tree.height(visit.parent) - tree.height(visit.node), text);
  };
  walk(tree, [](Index, Index) { return true; }, write);
  text += ';';
  return text;
}

}  // namespace fastmva::trees
