#include "fibers/fiber_file.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/MemoryBuffer.h>

using namespace llvm;

namespace {

StringRef path() {
  return getenv("COINSTR_FIBER_LIBRARIES");
}

} // namespace

char *fiber_file_read(LLVMContextRef context) {
  if (path().empty())
    return strdup("");
  auto file = MemoryBuffer::getFile(path());
  StringRef text = file ? (*file)->getBuffer() : "";
  text.consume_front("\xEF\xBB\xBF");
  if (!file || text.contains('\0')) {
    fiber_file_refuse(context, 0,
                      file ? "it is not UTF-8 text" : file.getError().message().c_str());
    text = "";
  }
  return strndup(text.data(), text.size());
}

void fiber_file_refuse(LLVMContextRef context, unsigned line, const char *problem) {
  const std::string place = line ? "line " + std::to_string(line) + " " : "";
  unwrap(context)->emitError("coinstr: cannot use the table of fiber libraries " + path() + ": " +
                             place + problem);
}
