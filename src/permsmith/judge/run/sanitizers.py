"""Reading the reports of AddressSanitizer, UBSan and their kin."""

import re

# Contest programs never free, and a long quarantine would count against the memory limit.
OPTIONS = {
    "ASAN_OPTIONS": "detect_leaks=0:handle_abort=1:quarantine_size_mb=16:color=never",
    "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1:color=never",
}

# The last is a check of the C++ library, whose abort a sanitizer then traces.
_MARK = re.compile(
    rb"(?:==ERROR|WARNING): \w+Sanitizer: |:\d+: runtime error: |(?m:^\S*/c\+\+/.*ssertion )"
)
_MAX_PATH = 300
_FRAME = re.compile(r" *#\d+ (?:0x\w+ +)?(?:in )?(?:(.*) )?(\S+)")
_LIBRARY_PLACE = re.compile(
    r"^\(?/(usr/)?(lib\w*|include)/|/include/c\+\+/|sanitizer|compiler-rt|sysdeps/|csu/|^<|\(<"
    r"|nptl/|stdlib/abort|assert/assert|libstdc\+\+"
)
# For a program built without -g, where a frame's place is only the executable.
_LIBRARY_FUNCTION = re.compile(r"([\w ]+ )?(std::|__)|operator (new|delete)|_start$")


def report_start(stderr: bytes) -> int | None:
    """Return where the line that opens a report begins, if there is one."""
    if not any(word in stderr for word in (b"Sanitizer", b"runtime error", b"ssertion")):  # Faster.
        return None
    if not (mark := _MARK.search(stderr)):
        return None
    return max(stderr.rfind(b"\n", 0, mark.start()) + 1, mark.start() - _MAX_PATH)


def summary(report: bytes) -> str:
    """Return a report's error line, and the first frame of its first stack in the user's code."""
    error, *lines = report.decode(errors="backslashreplace").split("\n")
    error = re.sub(r"^.*(==ERROR|WARNING): ", "", error)
    error = re.sub(r"^\S*/c\+\+/.*(?=[Aa]ssertion )", "in the C++ library: ", error).rstrip(".")
    error = re.split(r" at pc 0x| \(pc 0x", error)[0].strip()
    has_begun = False
    for line in lines:
        if frame := _FRAME.fullmatch(line.partition(" (BuildId")[0].rstrip()):
            has_begun = True
            function, place = frame[1] or "", frame[2]
            is_known = place.startswith("(") and _LIBRARY_FUNCTION.match(function)
            if not is_known and not _LIBRARY_PLACE.search(place):
                return f"{error}, in {function} {place}" if function else f"{error}, in {place}"
        elif has_begun:
            break
    return error
