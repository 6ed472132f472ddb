#include "commands/command.h"

#include <locale.h>

int main(int argc, char **argv) {
  (void)argc;
  // Only the encoding: numbers in JSON and in exports must not follow the locale.
  setlocale(LC_CTYPE, "");
  return command_main(argv);
}
