"""How lit runs one test. The class is in a module so that lit's workers can unpickle it."""

from pathlib import Path

import lit.formats
import lit.Test
import lit.TestRunner

ENTER_SCRATCH = "rm -rf %t %t.* && mkdir %t.cwd && cd %t.cwd"


class ScratchTest(lit.formats.ShTest):
    """Runs RUN lines, or a unit test's program, with bash in an empty directory."""

    def execute(self, test, lit_config):
        source = Path(test.getSourcePath())
        commands = [ENTER_SCRATCH]
        if test.path_in_suite[0] == "unit":
            commands.append(f"%build/bin/unit-{source.stem}")
        elif b"RUN:" not in source.read_bytes():
            return lit.Test.Result(lit.Test.UNRESOLVED, "The test has no RUN line.")
        return lit.TestRunner.executeShTest(test, lit_config, True, preamble_commands=commands)
