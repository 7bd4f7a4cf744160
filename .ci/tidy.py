#!/usr/bin/env python3
"""usage: .ci/tidy.py BUILD [PATH...]

Runs clang-tidy on the units of a finished Ninja build, or on those with a source under the given paths.
A unit that passed is skipped until its sources, a project header that it includes, its flags, the
configuration or clang-tidy changes. The checkout's place does not count, so clones share results.
"""
import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "orchard-tidy"
# The build answers for compiler warnings; clang's differ from gcc's.
TIDY = ["clang-tidy-19", "--quiet", "--extra-arg=-w"]


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@functools.cache
def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def project_inputs(build):
    """Maps each up-to-date object file to the project files that the compiler read for it."""
    resolve = functools.cache(lambda name: (build / name).resolve())
    inputs = {}
    for block in output_of("ninja", "-C", build, "-t", "deps").split("\n\n"):
        title, *names = block.strip().split("\n")
        if title.endswith("(VALID)"):
            paths = {resolve(name.strip()) for name in names}
            own = [path for path in paths if path.is_relative_to(ROOT) and not path.is_relative_to(build)]
            inputs[title.split(": #deps")[0]] = sorted(own)
    return inputs


def cache_entry(version, command, inputs):
    """None if the inputs are unknown."""
    if not inputs or not all(path.exists() for path in inputs):
        return None
    configurations = {folder / ".clang-tidy" for path in inputs for folder in path.parents if folder.is_relative_to(ROOT)}
    files = inputs + sorted(path for path in configurations if path.exists())
    facts = [version, *TIDY, command, *(f"{path} {digest(path)}" for path in files)]
    return CACHE / hashlib.sha256("\n".join(facts).replace(str(ROOT), "").encode()).hexdigest()


def commands_for_clang(build):
    """Returns a folder with the build's commands, less the option that only g++ knows."""
    folder = build / "tidy"
    folder.mkdir(exist_ok=True)
    commands = (build / "compile_commands.json").read_text()
    (folder / "compile_commands.json").write_text(commands.replace(" -mstringop-strategy=libcall", ""))
    return folder


def passes(commands, source, entry):
    result = subprocess.run([*TIDY, "-p", commands, source], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(f"clang-tidy fails on {source}\n{result.stdout}", flush=True)
    elif entry:
        entry.touch()
    return result.returncode == 0


def main(build, *chosen):
    build = Path(build).resolve()
    folders = [Path(path).resolve() for path in chosen] or [ROOT]
    version = output_of(TIDY[0], "--version").strip().splitlines()[0]
    inputs = project_inputs(build)
    entries = {}
    for unit in json.loads((build / "compile_commands.json").read_text()):
        object_file = unit["command"].rpartition(" -o ")[2].split()[0]
        if object_file not in inputs and not chosen:
            sys.exit(f"{object_file} is not built")
        sources = [path for path in inputs.get(object_file, []) if path.suffix == ".cpp"]
        if any(source.is_relative_to(folder) for source in sources for folder in folders):
            entries[Path(unit["file"]).resolve()] = cache_entry(version, unit["command"], inputs[object_file])
    if not entries:
        sys.exit("the build has no such source")

    CACHE.mkdir(parents=True, exist_ok=True)
    due = [(source, entry) for source, entry in entries.items() if not (entry and entry.exists())]
    commands = commands_for_clang(build)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(lambda job: passes(commands, *job), due)).count(False)
    print(f"clang-tidy: {len(entries)} units, {len(entries) - len(due)} from the cache, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
