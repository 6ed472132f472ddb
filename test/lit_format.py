"""How lit runs one test. The class is in a module so that lit's workers can unpickle it."""

import re
import shlex
import shutil
from pathlib import Path

import lit.formats
import lit.Test
import lit.TestRunner as runner
import lit.util

# `set -e` ignores a failed `! a` or `a && b`, so each line's status is looked at again.
LINE = """\
echo {label} >&2; set -x
{command}
{{ run_status=$?; set +x; }} 2>/dev/null; ((run_status == 0)) || exit $run_status
"""


def read_commands(test):
    if test.path_in_suite[0] == "unit":
        program = f"%build/bin/unit-{Path(test.getSourcePath()).stem}"
        return [runner.buildPdbgCommand("unit test", program)]
    return runner.parseIntegratedTestScript(test)


def bash_script(commands):
    script = "set -e -o pipefail\nshopt -s inherit_errexit\n"
    for line in commands:
        label, command = re.fullmatch(runner.kPdbgRegex, line).groups()
        script += LINE.format(label=shlex.quote(label), command=command)
    return script


def run_script(script, cwd, environment, timeout):
    try:
        out, err, status = lit.util.executeCommand(
            ["bash", str(script)], cwd=cwd, env=environment, timeout=timeout
        )
        code = lit.Test.FAIL if status else lit.Test.PASS
    except lit.util.ExecuteCommandTimeoutException as late:
        out, err, status, code = late.out, late.err, late.exitCode, lit.Test.TIMEOUT
    return lit.Test.Result(code, f"Exit Code: {status}\n\nstdout:\n{out}\nstderr:\n{err}")


class ScratchTest(lit.formats.ShTest):
    """Runs RUN lines, or a unit test's program, with `bash -e` in an empty directory.

    lit's own script is one `&&` chain, in which bash ignores the failure of `a` in `a; b`.
    """

    def execute(self, test, lit_config):
        commands = read_commands(test)
        if isinstance(commands, lit.Test.Result):
            return commands

        scratch = Path(test.getExecPath() + ".out")
        shutil.rmtree(scratch, ignore_errors=True)
        (scratch / "cwd").mkdir(parents=True)
        substitutions = runner.getDefaultSubstitutions(test, str(scratch), str(scratch / "test"))
        features = dict.fromkeys(test.config.available_features, True)
        script = scratch / "run.sh"
        script.write_text(bash_script(runner.applySubstitutions(commands, substitutions, features)))
        timeout = lit_config.maxIndividualTestTime
        return run_script(script, scratch / "cwd", test.config.environment, timeout)
