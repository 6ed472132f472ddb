#include "support/ignore_list.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SpecialCaseList.h>

using namespace llvm;

struct coinstr_ignore_list {
  std::unique_ptr<SpecialCaseList> rules;
};

namespace {

// SpecialCaseList takes any prefix, so a misspelt rule would silently match nothing.
std::string findUnknownRule(const MemoryBuffer &text) {
  for (line_iterator line(text); !line.is_at_eof(); ++line) {
    const StringRef rule = line->trim();
    if (!rule.empty() && rule[0] != '#' && rule[0] != '[' && !rule.starts_with("fun:") &&
        !rule.starts_with("src:"))
      return "line " + std::to_string(line.line_number()) + " does not start with fun: or src:";
  }
  return "";
}

// People indent lines and put a space after the colon; LLVM would match both literally.
std::string tidy(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  std::string tidied;
  for (const StringRef line : split(text, text.contains('\n') ? '\n' : '\r')) {
    StringRef rule = line.trim();
    if (rule.starts_with("fun:") || rule.starts_with("src:")) {
      tidied += rule.take_front(4);
      rule = rule.drop_front(4).ltrim();
    }
    tidied += rule.str() + '\n';
  }
  return tidied;
}

} // namespace

coinstr_ignore_list *coinstr_ignore_list_parse(const char *text, size_t size, char **error) {
  const auto buffer = MemoryBuffer::getMemBufferCopy(tidy({text, size}));
  std::string problem =
      StringRef(text, size).contains('\0') ? "it is not UTF-8 text" : findUnknownRule(*buffer);
  if (problem.empty())
    if (auto rules = SpecialCaseList::create(buffer.get(), problem))
      return new coinstr_ignore_list{std::move(rules)};
  *error = strdup(problem.c_str());
  return nullptr;
}

coinstr_ignore_list *coinstr_ignore_list_load(LLVMContextRef context) {
  const char *path = getenv("COINSTR_IGNORELIST");
  if (!path || !*path)
    return nullptr;
  auto file = MemoryBuffer::getFile(path);
  char *error = file ? nullptr : strdup(file.getError().message().c_str());
  coinstr_ignore_list *list =
      file ? coinstr_ignore_list_parse((*file)->getBufferStart(), (*file)->getBufferSize(), &error)
           : nullptr;
  if (!list)
    unwrap(context)->emitError(Twine("coinstr: cannot use the ignore list ") + path + ": " + error);
  free(error);
  return list;
}

bool coinstr_ignore_list_has(const coinstr_ignore_list *list, const char *prefix,
                             const char *name) {
  return list->rules->inSection("coinstr", prefix, name);
}

void coinstr_ignore_list_free(coinstr_ignore_list *list) {
  delete list;
}
