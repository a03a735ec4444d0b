"""Programs given as source files, and the sanitizers."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from permsmith.cli import main
from permsmith.judge.run import sanitizers
from tests.sizes import slow

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="limits are tested on Linux")

PATIENT = "--budget 600 --time-limit 60 --jobs 1"
CASES = Path(__file__).with_name("cases")
TOOLS = {
    "cpp": "g++",
    "c": "gcc",
    "java": "javac",
    "rs": "rustc",
    "go": "go",
    "kt": "kotlinc",
    "js": "node",
    "py": sys.executable,
}
# Each leaves a file where it runs, and prints 7 only on a stack of well over 8 MiB.
NATIVE = """#include <stdio.h>
int deep(int n) { volatile char a[100] = {7}; return n ? deep(n - 1) * a[0] / 7 : 7; }
int main() {
#if defined(ONLINE_JUDGE) && defined(__OPTIMIZE__)
    fopen("litter", "w");
    printf("%d", deep(300000));
#endif
}"""
SOURCES = {
    "my sol.cpp": NATIVE,
    "sol.c": NATIVE,
    "1-a.java": """// public class Wrong
        class Helper { public class Inner {} char brace = '{', quote = '"'; String s = "'"; }
        public class Task {
            static int deep(int n) { return n == 0 ? 7 : deep(n - 1); }
            public static void main(String[] words) throws Exception {
                new java.io.File("litter").createNewFile();
                System.out.print(deep(500000));
            }
        }""",
    "a.b.rs": """fn deep(n: u32) -> u8 {
            let a = std::hint::black_box([7u8; 100]);
            if n == 0 { 7 } else { deep(n - 1) & std::hint::black_box(&a)[0] }
        }
        fn main() { std::fs::write("litter", "").unwrap(); print!("{}", deep(300000)); }""",
    "_sol.go": """package main
        import ("fmt"; "os")
        func main() { os.Create("litter"); fmt.Print(7) }""",
    "my sol.kt": """fun deep(n: Int): Int = if (n == 0) 7 else deep(n - 1) and 7
        fun main() { java.io.File("litter").createNewFile(); print(deep(500000)) }""",
    "sol.js": """const deep = (n) => (n ? deep(n - 1) & 7 : 7);
        require("fs").writeFileSync("litter", "");
        process.stdout.write(String(deep(300000)));""",
    "sol.py": "from beside import SEVEN\nopen('litter', 'w')\nprint(SEVEN, end='')",
}
OVERRUN = """#include <algorithm>
#include <vector>
void clear(std::vector<int>& all, int count) {
    std::fill(all.begin(), all.begin() + count, 0);
}
int main(int count, char**) { std::vector<int> all(2); clear(all, count + 2); return all[0]; }"""
OVERFLOW = """#include <stdio.h>
int main(int one, char** words) {
    volatile int sum = 2147483647 + one;
    puts("2 1");
    for (int i = 0; i < 999; i++) fputs("noise after it\\n", stderr);
}"""


def need(name):
    if not shutil.which(tool := TOOLS[name.rpartition(".")[2]]):
        pytest.skip(f"needs {tool}")
    return name


@pytest.mark.parametrize(
    "name",
    [
        "my sol.cpp",
        "sol.c",
        "sol.js",
        "sol.py",
        *slow("1-a.java", "a.b.rs", "_sol.go", "my sol.kt"),
    ],
)
def test_a_source_is_built_and_run_elsewhere(stress, write, tmp_path, monkeypatch, name):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    write("beside.py", "SEVEN = 7")
    found = stress("gifts", PATIENT, write(need(name), SOURCES[name]))
    assert (found["verdict"], found["output"]) == ("wrong-answer", "7")
    assert {path.name for path in tmp_path.rglob("*")} == {"scratch", "beside.py", name}


def test_freopen_is_named_if_it_takes_the_input_away(stress, refused, write):
    code = """#include <stdio.h>
    int main() { int n = 0; %s freopen("in", "r", stdin); scanf("%%d", &n); printf("%%d", n); }"""
    deaf = write(need("deaf.c"), code % "")
    careful = write("careful.c", code % 'if (fopen("in", "r"))')
    options = f"--inputs permutations {PATIENT} --reference"
    assert "freopen" in stress("custom", f"{options} {careful}", deaf)["reason"]
    assert "freopen" not in stress("custom", f"{options} cat", careful)["reason"]
    assert "reference failed: it prints the same" in refused("custom", f"{options} {deaf}", careful)


@pytest.mark.parametrize("suffix", ["cpp", "c", "rs", "js", "py", *slow("java")])
def test_a_compile_error_is_no_verdict(refused, write, suffix):
    message = refused("gifts", "", write(need(f"bad.{suffix}"), "\nnot a program ) ("))
    assert f"'bad.{suffix}' does not compile" in message and "not a program" in message


@pytest.mark.parametrize(
    ("options", "command", "message"),
    [
        ("", ["missing.cpp"], "'missing.cpp': No such file"),
        ("", [sys.executable, "missing.py"], "'missing.py': No such file"),
        ("", ["python3 -u missing.py"], "'missing.py': No such file"),
        ("", ["java", "-jar", "missing.jar"], "'missing.jar': No such file"),
        ("", ["java", "Main"], "'Main.class': No such file"),
        ("", ["folder"], "it is a directory"),
        ("", ["my work/missing.cpp"], "'my work/missing.cpp': No such file"),
        ("", [sys.executable, "folder"], "it is a directory"),
        ("", ["python3 'sol.py"], "no closing quotation"),
        ("", ["sol.rs"], "needs rustc"),
        ("", ["sol.go"], "needs go"),
        ("", ["sol.kt"], "needs kotlinc"),
        ("--sanitize", ["sol.py"], "builds a .c or .cpp file"),
        ("--save sol.py --force", ["sol.py"], "also an input"),
    ],
)
def test_what_cannot_run_is_no_verdict(
    refused, write, tmp_path, monkeypatch, options, command, message
):
    (tmp_path / "my work").mkdir()
    monkeypatch.setenv("PATH", "/nowhere")
    monkeypatch.delenv("CLASSPATH", raising=False)
    (tmp_path / "folder").mkdir()
    for suffix in ("rs", "go", "kt", "py"):
        write(f"sol.{suffix}", "")
    assert message in refused("gifts", options, *command)


def test_a_command_line_may_be_one_word(stress):
    assert stress("gifts", PATIENT, "echo '2  1'")["output"] == "2  1\n"


def test_the_first_frame_in_the_users_code_is_named(stress, write):
    found = stress("gifts", f"{PATIENT} --sanitize", write(need("sol.cpp"), OVERRUN))
    assert found["verdict"] == "crash" and "ERROR: AddressSanitizer" in found["stderr"][:50]
    assert found["reason"].startswith("AddressSanitizer: heap-buffer-overflow")
    assert ", in clear(" in found["reason"] and found["reason"].endswith("sol.cpp:4")


@pytest.mark.parametrize("is_prebuilt", [False, True])
def test_undefined_behaviour_is_a_crash(stress, write, monkeypatch, is_prebuilt):
    options, program = f"{PATIENT} --sanitize", write(need("sol.c"), OVERFLOW)
    if is_prebuilt:
        monkeypatch.setenv("UBSAN_OPTIONS", "halt_on_error=0")
        subprocess.run(["gcc", "-fsanitize=undefined", program], check=True)
        options, program = PATIENT, "./a.out"
    found = stress("gifts", options, program)
    assert (found["verdict"], found["input"]) == ("crash", "2\n0 0\n")
    assert "sol.c:3:" in found["reason"] and "signed integer overflow" in found["reason"]


def test_endless_recursion_is_located(stress, write):
    code = "int f(int n) { volatile int a = n; return f(a + 1) ^ a; }\nint main() { return f(0); }"
    found = stress("gifts", f"{PATIENT} --sanitize --memory-limit 32", write(need("sol.c"), code))
    assert "stack-overflow" in found["reason"] and found["reason"].endswith("sol.c:1")


def test_a_leak_passes_the_sanitizers(stress, write):
    source = write(need("sol.cpp"), "#include <cstdio>\nint main() { puts(new char[9]{49}); }")
    options = f"--inputs hossas --max-n 1 --reference one.py {PATIENT} --sanitize"
    write("one.py", "print(1)")
    found = stress("custom", options, source)
    assert found["verdict"] == "passed" and "4 times the time" in found["warnings"][0]


def test_an_index_within_a_vectors_capacity_is_found(stress, write):
    code = "#include <vector>\nint main() { std::vector<int> v(2); v.pop_back();\nreturn v[1]; }"
    found = stress("gifts", f"{PATIENT} --sanitize", write(need("sol.cpp"), code))
    assert found["verdict"] == "crash" and "< this->size()" in found["reason"]
    assert found["reason"].endswith("sol.cpp:3")


def test_cpp23_is_used_unless_the_flags_say_otherwise(stress, write, monkeypatch):
    code = 'extern "C" int printf(const char*, ...); int main() { printf("%ld", __cplusplus); }'
    source = write(need("sol.cpp"), code)
    if subprocess.run(["g++", "-std=c++23", "-E", source], capture_output=True).returncode == 0:
        assert 202002 < int(stress("gifts", PATIENT, source)["output"]) <= 202302
    monkeypatch.setenv("CXXFLAGS", "-std=c++17")
    assert stress("gifts", PATIENT, source)["output"] == "201703"


def test_the_c_compiler_and_its_flags_come_from_the_environment(stress, write, monkeypatch):
    code = '#include <stdio.h>\nint main() { printf("%d %d", A, B); }'
    monkeypatch.setenv("CC", "gcc -DA=7")
    monkeypatch.setenv("CFLAGS", "'-DB=4 + 4'")
    assert stress("gifts", PATIENT, write(need("sol.c"), code))["output"] == "7 8"


def test_other_runtime_errors_are_no_findings():
    assert sanitizers.report_start(b"debug: runtime error: none\nSanitizer is off\n") is None


@pytest.mark.parametrize(
    ("name", "code", "version"),
    [
        (
            "sol.cpp",
            'extern "C" int puts(const char*); int main() { int concept; puts("7"); }',
            "C++17",
        ),
        *slow(("sol.rs", 'fn main() { let async = 7; println!("{}", async); }', "Rust 2015")),
    ],
)
def test_older_standards_are_tried(stress, write, name, code, version):
    found = stress("gifts", PATIENT, write(need(name), code))
    assert found["output"] == "7\n" and f"built as {version}" in found["warnings"][0]


def need_filling():
    command = ["gcc", "-ftrivial-auto-var-init=pattern", "-E", need(str(CASES / "trie_small.c"))]
    if subprocess.run(command, capture_output=True).returncode:
        pytest.skip("needs GCC 12")


def test_a_forgotten_initialisation_is_found(stress, write):
    need_filling()
    write("1.ans", "1")
    found = stress(
        "custom", f"--try {write('1.in', '1 5')} {PATIENT}", need(str(CASES / "uninit.cpp"))
    )
    assert (found["verdict"], found["output"]) == ("wrong-answer", "1000\n")


def test_filling_variables_never_breaks_a_limit(stress, write):
    need_filling()
    code = """#include <stdio.h>
    __attribute__((noinline)) int f(int i) { char a[1 << 20]; return sprintf(a, "%d", i) + a[0]; }
    int main() { long s = 0; for (int i = 0; i < 500000; i++) s += f(i); printf("%d", s > 0); }"""
    write("1.ans", "1")
    found = stress("custom", f"--try {write('1.in', '1')} --time-limit 0.5", write("sol.c", code))
    assert found["verdict"] == "passed"


@pytest.mark.slow
def test_an_instance_main_runs_or_is_explained(capfd, write):
    source = write(need("sol.java"), "class A { void main() { System.out.print(7); } }")
    status = main(["judge", "stress", "gifts", *PATIENT.split(), "--", source])
    printed = capfd.readouterr()
    assert (status, True) in [(1, "output:\n  7" in printed.out), (2, "Java 21" in printed.err)]


@pytest.mark.parametrize(
    ("text", "right", "wrong", "verdict", "start"),
    [
        ("N=1..1e12", "prime_right.c", "prime_wrong.c", "wrong-answer", "9\n"),
        *slow(("n=1..1e5;n*{string(10,a-z)}", "trie_right.c", "trie_small.c", "crash", "")),
    ],
)
def test_programs_that_once_passed(stress, text, right, wrong, verdict, start):
    options = f"--format {text} --reference {CASES / need(right)} --budget 0.001 --time-limit 60"
    found = stress("custom", options, CASES / wrong)
    assert found["verdict"] == verdict and found["input"].startswith(start)
