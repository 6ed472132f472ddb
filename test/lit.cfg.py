"""The test suite. docs/contributing.md lists its substitutions and features."""

import json
import os
import subprocess
import sys
from pathlib import Path

from lit_format import ScratchTest

config, lit_config = globals()["config"], globals()["lit_config"]
tests = Path(__file__).resolve().parent
source = tests.parent
build = Path(lit_config.params["build"])
site = json.loads((build / "site.json").read_text())
llvm = Path(site["llvm_bin"])
lib = build / "lib"
unpacked = build / "unpacked"
libcxx = unpacked / f"usr/lib/llvm-{site['llvm_version']}"

config.name = "coinstr"
config.test_format = ScratchTest()
config.suffixes = [".c", ".cpp", ".ll", ".test"]
config.excludes = ["Inputs", "support", "bench", "fuzz", "programs"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test")
lit_config.maxIndividualTestTime = 600

config.environment["PATH"] = os.pathsep.join(
    map(str, [build / "bin", llvm, os.environ["PATH"], unpacked / "usr/bin"])
)
config.environment["LC_ALL"] = "C.UTF-8"
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.environment["PYTHONPATH"] = str(tests / "support")

config.available_features.add(f"llvm-{site['llvm_version']}")
config.available_features.add(os.uname().machine)
if os.geteuid() == 0:
    config.available_features.add("root")
    if subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode == 0:
        config.available_features.add("namespaces")
if (libcxx / "include/c++/v1").is_dir():
    config.available_features.add("libcxx")

substitutions = {
    "clang": f"{llvm}/clang -I{tests}/support",
    "clangxx": f"{llvm}/clang++ -std=c++20 -I{tests}/support",
    "opt": f"{llvm}/opt -load-pass-plugin={lib}/libcoinstr.so",
    "plugin": f"{lib}/libcoinstr.so",
    "instrument": f"-fpass-plugin={lib}/libcoinstr.so -I{source}/abi",
    "runtime": f"{lib}/libcoinstr_rt.a",
    "shared_runtime": f"-L{lib} -lcoinstr_rt2 -Wl,-rpath,{lib}",
    "fibers": f"{site['fibers_link_flags']} {lib}/libcoinstr_fibers.a",
    "libcxx": f"-stdlib=libc++ -stdlib++-isystem {libcxx}/include/c++/v1"
    f" -static-libstdc++ -L{libcxx}/lib -Qunused-arguments",
    "coinstr": f"{build}/bin/coinstr",
    "python": sys.executable,
    "llvm_version": site["llvm_version"],
    "support": tests / "support",
    "src": source,
    "build": build,
}
config.substitutions += [(rf"%{name}\b", str(text)) for name, text in substitutions.items()]
