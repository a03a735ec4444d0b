"""From what the user typed to a program that can run: a command, or a source file to build."""

import codecs
import glob
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from permsmith._core.errors import InvalidInput, quoted
from permsmith.judge.excerpts import section
from permsmith.judge.run.messages import MIB, Ending, Limits, Program, Request, Verdict
from permsmith.judge.run.runner import Runner

_SOURCES = (".cpp", ".cc", ".cxx", ".c", ".rs", ".go", ".java", ".kt", ".py", ".js")
_COMPILER_LIMITS = Limits(120, 4096)
# C++26 fills local variables with zeros, which hides a forgotten initialisation. Few contests do.
_CPP_STANDARDS = {"C++23": "gnu++2b", "C++20": "gnu++2a", "C++17": "gnu++17", "C++14": "gnu++14"}
_C_STANDARDS = {"C17": "gnu17", "C23": "gnu2x", "C89": "gnu89"}
_FILL = "-ftrivial-auto-var-init=pattern"
_RUST_EDITIONS = (2021, 2024, 2018, 2015)
# The libraries' own checks see an index that is past a vector's size, but within its capacity.
_SANITIZE = (
    *("-g", "-fsanitize=address,undefined", "-fno-omit-frame-pointer"),
    *("-D_GLIBCXX_ASSERTIONS", "-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_FAST"),
)
_MAX_LINKED_STACK = 512  # MiB; Apple's linker refuses more.
_NEEDS_GCC = (
    "This compiler has no <bits/stdc++.h>, which comes only with GCC. Include the standard "
    "headers instead, or install GCC (on macOS: brew install gcc) and name it in CXX"
)
_SANITIZER_SYMBOLS = (b"__asan_init", b"__ubsan_handle_")
_MAX_JAVA_STACK = 1024  # MiB.
_CHECK_SYNTAX = """import sys
sys.tracebacklimit = 0
compile(open(sys.argv[1], "rb").read(), sys.argv[1], "exec")
print("", sys.executable, sep="\\n", end="")"""
_INTERPRETER = re.compile(r"(python|pypy|node|ruby|perl|php|lua|(ba|da|z)?sh)[\d.]*")
_JAVA_MAIN = b"([Ljava/lang/String;)V"
_JAVA_NON_CODE = rb"""(?s)/\*.*?\*/|//[^\n]*|"{3}.*?"{3}|(["'])(?:\\.|[^\\\n])*?\1"""


def prepare(
    runner: Runner,
    words: Sequence[str],
    memory: float,
    *,
    sanitize: bool = False,
    fill: bool = False,
) -> Program:
    """Return the program that the words name, for runs with `memory` MiB.

    To `fill` is to give the uninitialised variables of C and C++ a pattern, as garbage would.
    """
    first, *arguments = split(words)
    if os.path.isdir(first) and not shutil.which(first):
        raise InvalidInput(f"cannot run {quoted(first, 200)}: it is a directory; name a file in it")
    if os.path.splitext(first)[1].lower() in _SOURCES and not _runs_by_itself(first):
        _require_file(first)
        build = _Build(runner, first, int(memory), sanitize, fill)
        command = (*_built(build), *arguments)
        program = Program(
            command, True, own_stack=build.own_stack, plain_build=build.plain, note=build.note
        )
    else:
        if script := _script(first, arguments):
            _require_file(script)
        program = Program((first, *arguments))
    code = _machine_code(program.command[0])
    is_sanitized = any(symbol in code for symbol in _SANITIZER_SYMBOLS)
    if sanitize and not is_sanitized:
        raise InvalidInput(
            f"--sanitize builds a .c or .cpp file, but the program is {quoted(first, 200)}"
        )
    # With further words, the symbol may be an interpreter's.
    calls_freopen = len(program.command) == 1 and b"\0freopen" in code
    return program._replace(is_sanitized=is_sanitized, calls_freopen=calls_freopen)


def without_filling(runner: Runner, program: Program) -> Program:
    if not (command := program.plain_build):
        return program
    _compiled(runner, command)
    executable = command[command.index("-o") + 1]
    return program._replace(command=(executable, *program.command[1:]), plain_build=())


def _compiled(runner: Runner, command: Sequence[str]) -> tuple[Ending, bytes]:
    program = Program(tuple(command))
    return runner.run(Request(program, _COMPILER_LIMITS, 16 * MIB, joins_streams=True))


def split(words: Sequence[str]) -> list[str]:
    """Return a program's words. A lone one that names no file is a command line."""
    folder = os.path.dirname(words[0])
    if len(words) > 1 or os.path.exists(words[0]) or (" " in folder and os.path.isdir(folder)):
        return list(words)
    try:
        parts = shlex.split(words[0])
    except ValueError as error:
        raise InvalidInput(f"cannot read {quoted(words[0], 200)}: {str(error).lower()}") from None
    if not parts or not parts[0]:
        raise InvalidInput("a program's name is empty")
    if {"|", "<", ">", ">>", "2>", "&&", "||", ";"}.intersection(parts):
        raise InvalidInput(
            f"cannot run {quoted(words[0], 200)}: no shell is used, so put it in a script"
        )
    return parts


def _runs_by_itself(path: str) -> bool:
    if not (found := shutil.which(path)):
        return False
    with open(found, "rb") as file:
        return file.read(2) == b"#!"


def _script(command: str, arguments: list[str]) -> str | None:
    """The file that an interpreter is to run. Its absence would otherwise look like a crash."""
    name = os.path.basename(command)
    if name == "java":
        if len(arguments) == 1 and arguments[0].isidentifier() and "CLASSPATH" not in os.environ:
            return f"{arguments[0]}.class"
        return next((word for word in arguments if word.endswith((".jar", ".java"))), None)
    if _INTERPRETER.fullmatch(name):
        for word in arguments:
            if not word.startswith("-"):
                is_found = any(os.path.isfile(word + end) for end in ("/__main__.py", ".js"))
                return None if is_found else word
            if not re.fullmatch(r"-[BOSsux]+|--[\w-]+=.*", word):  # Others may take the next word.
                break
    return None


def _require_file(path: str) -> None:
    if not os.path.isfile(path):
        cause = "it is a directory" if os.path.isdir(path) else "No such file"
        raise InvalidInput(f"cannot run {quoted(path, 200)}: {cause}")


def _machine_code(command: str) -> bytes:
    try:
        return Path(shutil.which(command) or "").read_bytes()
    except OSError:
        return b""


class _Build:
    """One source file, and a scratch directory for all that is made of it."""

    def __init__(
        self, runner: Runner, source: str, memory: int, sanitize: bool, fill: bool
    ) -> None:
        self._runner = runner
        self.source = os.path.join(os.curdir, source) if source.startswith("-") else source
        self.memory, self.sanitize, self.fill = memory, sanitize, fill
        self.folder = Path(tempfile.mkdtemp(dir=runner.scratch))
        self.executable = str(self.folder / "program")
        self.own_stack, self.note = 0, ""
        self.plain: tuple[str, ...] = ()

    def stack_flags(self) -> list[str]:
        """macOS does not let a running process raise its stack limit, so the linker must."""
        if sys.platform != "darwin":
            return []
        self.own_stack = min(max(self.memory, 8), _MAX_LINKED_STACK) * MIB
        return [f"-Wl,-stack_size,{self.own_stack:#x}"]

    def compiler(self, variable: str, *names: str) -> list[str]:
        """The command in an environment variable, or else the first of the names that exists."""
        if words := _words_of(variable):
            return [self.tool(words[0]), *words[1:]]
        if sys.platform == "darwin" and not self.sanitize:  # GCC often has no sanitizers there.
            names = (*_versions_of(names[0]), *names)
        return [self.tool(*names)]

    def tool(self, *names: str) -> str:
        if found := next(filter(None, map(shutil.which, names)), None):
            return os.path.abspath(found)
        raise InvalidInput(
            f"{quoted(self.source, 200)} needs {names[0]}, which is not installed or not on PATH"
        )

    def accepts(self, *command: str) -> bool:
        return _compiled(self._runner, command)[0].verdict == Verdict.PASSED

    def compile(self, *command: str) -> bytes:
        ending, output = _compiled(self._runner, command)
        if ending.verdict != Verdict.PASSED:
            said = section(f"{os.path.basename(command[0])} says", output or ending.reason.encode())
            if b"'bits/stdc++.h' file not found" in output:
                said.append(_NEEDS_GCC)
            raise InvalidInput("\n".join([f"{quoted(self.source, 200)} does not compile", *said]))
        return output

    def compile_any(self, versions: Iterable[tuple[str, Sequence[str]]]) -> Sequence[str]:
        """Return the command of the first version that compiles, or raise the first error."""
        errors: dict[str, InvalidInput] = {}
        for version, command in versions:
            try:
                self.compile(*command)
            except InvalidInput as error:
                errors[version] = error
                continue
            if errors:
                self.note = (
                    f"{quoted(self.source, 200)} does not compile as {next(iter(errors))}, so it "
                    f"was built as {version}. Choose that version when you submit"
                )
            return command
        raise next(iter(errors.values()))

    def copy(self, name: str) -> str:
        """Some compilers are particular about a file's name, or about a byte-order mark."""
        text = Path(self.source).read_bytes().removeprefix(codecs.BOM_UTF8)
        (path := self.folder / name).write_bytes(text)
        return str(path)

    def jvm(self, *words: str) -> list[str]:
        self.own_stack = min(self.memory, _MAX_JAVA_STACK) * MIB
        limits = (f"-Xss{self.own_stack // MIB}m", f"-Xmx{self.memory}m")
        options = ("-XX:+UseSerialGC", "-XX:-UsePerfData", "-DONLINE_JUDGE=true")
        return [self.tool("java"), *limits, *options, *words]


def _words_of(variable: str) -> list[str]:
    try:
        return shlex.split(os.environ.get(variable, ""))
    except ValueError as error:
        raise InvalidInput(f"cannot read the variable {variable}: {str(error).lower()}") from None


def _versions_of(name: str) -> list[str]:
    """Such as g++-14, the newest first. On macOS, plain g++ is Apple's clang."""
    found = (
        file for folder in os.get_exec_path() for file in glob.glob(f"{name}-*", root_dir=folder)
    )
    numbers = (file.removeprefix(f"{name}-") for file in found)
    return [f"{name}-{n}" for n in sorted(filter(str.isdecimal, numbers), key=int, reverse=True)]


def _built(build: _Build) -> list[str]:
    """Build the source, and return the command that runs it."""
    source, executable, suffix = build.source, build.executable, Path(build.source).suffix
    match suffix if suffix == ".C" else suffix.lower():
        case ".py":
            python = build.tool("python3", sys.executable)
            said = build.compile(python, "-I", "-c", _CHECK_SYNTAX, source)
            # A wrapper such as pyenv's would take many times as long as a small run.
            return [os.fsdecode(said.rpartition(b"\n")[2]) or python, "-B", os.path.abspath(source)]
        case ".js":
            build.compile(node := build.tool("node", "nodejs"), "--check", source)
            # In KiB, and short of the whole stack so that node can still report an overflow.
            return [node, f"--stack-size={build.memory * 900}", os.path.abspath(source)]
        case ".java":
            return _java(build)
        case ".kt":
            flags = ["-nowarn", "-include-runtime", "-d", f"{executable}.jar"]
            build.compile(build.tool("kotlinc"), *flags, build.copy("Main.kt"))
            return build.jvm("-jar", f"{executable}.jar")
        case ".go":
            build.compile(build.tool("go"), "build", "-o", executable, build.copy("main.go"))
        case ".rs":
            flags = ["-O", "-Awarnings", "--cfg=ONLINE_JUDGE", "--crate-name=program"]
            stack = (f"-Clink-arg={flag}" for flag in build.stack_flags())
            rustc = [build.tool("rustc"), *flags, *stack, "-o", executable, source]
            build.compile_any((f"Rust {y}", [*rustc, f"--edition={y}"]) for y in _RUST_EDITIONS)
        case ".c":
            compiler = build.compiler("CC", "gcc", "clang", "cc")
            _native(build, [*compiler, "-x", "c"], _C_STANDARDS, "CFLAGS")
        case _:
            compiler = build.compiler("CXX", "g++", "clang++", "c++")
            _native(build, [*compiler, "-x", "c++"], _CPP_STANDARDS, "CXXFLAGS")
    return [executable]


def _native(build: _Build, compiler: list[str], standards: dict[str, str], variable: str) -> None:
    """The flags in the variable come last, so that they prevail."""
    # Warnings would push the first error out of sight.
    flags = ["-w", "-O2", "-DONLINE_JUDGE", *_SANITIZE * build.sanitize, *build.stack_flags()]
    if build.fill and build.accepts(*compiler, _FILL, "-E", os.devnull):
        flags.append(_FILL)
    flags += ["-o", build.executable, build.source, "-x", "none", "-lm", "-pthread"]
    known = (
        (name, [*compiler, f"-std={standard}", *flags, *_words_of(variable)])
        for name, standard in standards.items()
        if standard == list(standards.values())[-1]
        or build.accepts(*compiler, f"-std={standard}", "-E", os.devnull)
    )
    if _FILL in (command := build.compile_any(known)):
        plain = (word + "-plain" * (word == build.executable) for word in command if word != _FILL)
        build.plain = tuple(plain)


def _java(build: _Build) -> list[str]:
    """As contests do, accept any file name, and `main` in any class."""
    compiler = build.tool("javac")
    code = re.sub(_JAVA_NON_CODE, b"", Path(build.source).read_bytes())
    for declared in re.finditer(rb"public\s+(?:final\s+)?class\s+(\w+)", code):
        if code.count(b"{", 0, declared.start()) == code.count(b"}", 0, declared.start()):
            name = declared[1].decode()
            break
    else:
        name = "Main"
    headers = re.findall(rb"([\w\s]*)\bvoid\s+main\s*\(\s*(\S)", code)
    is_classic = any(
        {b"public", b"static"} <= {*words.split()} and first != b")" for words, first in headers
    )
    preview = [] if is_classic or not headers else _java_preview(build, compiler)
    command = [compiler, "-nowarn", "-encoding", "UTF-8", "-d", str(build.folder), *preview]
    command.append(build.copy(f"{name}.java"))
    build.compile_any([("today's Java", command), ("Java 8", [*command, "--release", "8"])])
    mains = [
        path
        for path in sorted(build.folder.rglob("*.class"))
        if b"\x00\x04main" in (content := path.read_bytes())
        and (_JAVA_MAIN in content or not is_classic)
    ]
    if not headers or not mains:
        raise InvalidInput(f"{quoted(build.source, 200)} has no method main")
    main = min(mains, key=lambda path: (path.stem != name, path.stem != "Main"))
    qualified = ".".join(main.relative_to(build.folder).with_suffix("").parts)
    return build.jvm(*preview[:1], "-cp", str(build.folder), qualified)


def _java_preview(build: _Build, compiler: str) -> list[str]:
    """The flags for a `main` of another form, which is standard from Java 25 on."""
    found = re.search(rb"javac (\d+)", build.compile(compiler, "-version"))
    if (version := int(found[1]) if found else 0) < 21:
        raise InvalidInput(
            f"{quoted(build.source, 200)} has no public static void main(String[]). Any other main "
            "needs Java 21 or later, but javac is older"
        )
    return ["--enable-preview", "--release", str(version)] if version < 25 else []
