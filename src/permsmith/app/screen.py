"""What all screens share: entries, files, doubts as questions, and errors beside their cause."""

import io
import os
import re
import threading
import tomllib
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeAlias

from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.exceptions import RequestEntityTooLarge

from permsmith._core.doubts import Ambiguous, Answer, Doubt, ask
from permsmith._core.errors import Error, Infeasible, InvalidInput, Undecided, shown
from permsmith.roster import jobs
from permsmith.tables import MIB

Form: TypeAlias = "MultiDict[str, str]"
Uploads: TypeAlias = "MultiDict[str, FileStorage]"

UPDATE = "update"  # The action that only takes the entries. It needs no ticket.
MAX_UPLOAD = 16 * MIB
_HERE = Path(__file__).parent
_ROWS_OF_A_DOUBT = 8
WORDS = tomllib.loads((_HERE / "templates" / "words.toml").read_text(encoding="utf-8"))
_FLAG = re.compile(r"(?:roster amend )?(?<![\w'-])--([a-z][a-z-]*)(?: '?[A-Z][A-Z=:]{2,}\b'?)?")
_OF_TABLES = {"find": "", "first": "1"}  # Which part of a long table is shown.
_GO_ON = Answer("Go on all the same", "accept", None)


class Upload(NamedTuple):
    """A file from the browser, or the text that was typed in its place."""

    name: str
    content: bytes
    is_typed: bool = False

    def open(self) -> io.BytesIO:
        """Return it as a stream with a name."""
        file = io.BytesIO(self.content)
        file.name = self.name
        return file


class Question(NamedTuple):
    """An open doubt, with its choices and the cells of some of its rows."""

    doubt: Doubt
    answers: dict[str, Answer]  # By a key that no other doubt has.
    rows: dict[int, Sequence[str]]


class Screen:
    """The state of one form. The button `do=NAME:ARGUMENT` calls the method `do_NAME`.

    Work runs on a shallow copy, so an attribute is replaced, and never changed in place.
    """

    kind: ClassVar[str]  # Names its address and its template.
    defaults: ClassVar[dict[str, Any]] = {}  # Its controls: text, truth values and lists.
    forms: ClassVar[Mapping[str, Any]] = {}  # The kinds of rule that can be added.
    stop: threading.Event
    latest = ""  # The last note of the work in progress.

    def __init__(self, directory: Path) -> None:
        self.directory, self.entries = directory, {"rules": [], **_OF_TABLES, **self.defaults}
        self.source: Upload | None = None
        self.files: dict[str, bytes] = {}  # To download.
        self.answers: dict[str, Any] = {}  # The arguments that only a doubt's answer gives.
        self.accepted: frozenset[str] = frozenset()
        self.questions: list[Question] = []
        self.notes: Sequence[str] = ()
        self.saved: tuple[str, list[str]] | None = None  # The last action's draw, and its notes.
        self.notice = self.problem = self.place = ""
        self.anchor: str | None = None
        self._asked, self._asker = self.questions, UPDATE

    def take(self, form: Form, uploads: Uploads) -> None:
        """Keep what the user has entered, right or wrong."""
        entries = dict(self.entries)
        for name in {*_OF_TABLES, *self.defaults}.intersection(form):
            values = [value.replace("\r\n", "\n") for value in form.getlist(name) if value.strip()]
            kind = type(entries[name])
            entries[name] = "".join(values) if kind is str else kind(dict.fromkeys(values))
        if "rule" in form:
            entries["rules"] = [
                {"kind": kind}
                | {n.partition(".")[2]: v for n, v in form.items() if n.startswith(f"{place}.")}
                for place, kind in enumerate(form.getlist("rule"))
                if kind in self.forms
            ]
        self.entries, text = entries, form.get("text", "").replace("\r\n", "\n")
        typed = [Upload("list.txt", text.encode(), True)] if text.strip() else []
        for source in (uploaded(uploads, "file") + typed)[:1]:
            if source != self.source:
                self.use(source)
        self.notice = self.problem = self.place = ""
        self.anchor = self.saved = None

    def enter(self, **entries: Any) -> None:
        """Change some entries."""
        self.entries = self.entries | entries

    def use(self, source: Upload) -> None:
        """Work on another file. The rules stay, but not the answers about the old one."""
        self.source, self.answers, self.accepted = source, {}, frozenset()

    def reload(self) -> None:
        """Catch up with the files in the directory."""

    def review(self) -> None:
        """Work out what to show for the entries. It must write and send nothing."""

    def perform(self, action: str, password: str) -> None:
        """Do an action, and turn what stops it into questions or into a problem."""
        # A doubt is accepted by its sentence. Its kind would let the next one through unseen.
        ask.set(lambda doubts: self.accepted.issuperset(doubts))
        self._asked, self.questions = self.questions, []
        try:
            self._call(action, password)
        except Ambiguous as error:
            self.pose(error.doubts)
            self.anchor = "questions"
            if not self.questions:  # It has no guess to go on with.
                self._complain(error)
        except (Error, OSError) as error:
            self._complain(error)

    def _call(self, action: str, password: str = "") -> None:
        name, _, argument = action.partition(":")
        if name != "answer":
            self._asker = action
        method: Callable[[str], None] = getattr(self, f"do_{name}", self.do_update)
        method(password if name == "send" else argument)

    def do_update(self, anchor: str = "") -> None:
        self.anchor = anchor or self.anchor
        self.review()

    def do_sample(self, name: str) -> None:
        if name in (samples := WORDS["samples"].get(self.kind, {})):
            self.use(Upload(name, (_HERE / "static" / "samples" / name).read_bytes()))
            self.enter(**samples[name])
        self.review()

    def do_add(self, kind: str, **words: str) -> None:
        rules = self.entries["rules"]
        self.enter(rules=[*rules, {"kind": kind, **words}] if kind in self.forms else rules)
        self.do_update(f"rule-{len(rules)}")

    def do_remove(self, place: str) -> None:
        self.enter(rules=[rule for i, rule in enumerate(self.entries["rules"]) if str(i) != place])
        self.do_update("rules")

    def do_forget(self, _: str) -> None:
        self.answers, self.accepted = {}, frozenset()
        self.do_update("questions")

    def do_answer(self, choice: str) -> None:
        for doubt, answers, _ in (asked for asked in self._asked if choice in asked.answers):
            _, argument, value = answers[choice]
            if argument == "accept":
                self.accepted |= {doubt}
            elif argument in self.entries:
                self.entries = _merged(self.entries, argument, value)
            else:
                self.answers = _merged(self.answers, argument, value)
        # These actions find their doubts only as they run, so an answer takes them up again.
        self._call(self._asker if self._asker in ("amend", "slips") else "update:questions")

    def pose(self, doubts: Iterable[Doubt]) -> None:
        """Make a question of each doubt that is still open."""
        self.questions = []
        for doubt in (doubt for doubt in dict.fromkeys(doubts) if doubt not in self.accepted):
            # Of several answers, one is the guess already.
            has_guess = len(doubt.answers) > 1 or any(a.argument == "accept" for a in doubt.answers)
            answers = doubt.answers if has_guess else (*doubt.answers, _GO_ON)
            cells = self.cells(doubt) if any(doubt.rows) else {}
            rows = {row: cells[row] for row in doubt.rows[:_ROWS_OF_A_DOUBT] if row in cells}
            choices = {f"{hash(doubt)}.{i}": answer for i, answer in enumerate(answers)}
            self.questions.append(Question(doubt, choices, rows))

    def cells(self, doubt: Doubt) -> Mapping[int, Sequence[str]]:
        """Return the rows of the file that a doubt is about, by number."""
        return {}

    def _complain(self, error: Exception) -> None:
        text = str(error)
        if isinstance(error, OSError):
            text = f"{error.filename or 'the system says'}: {error.strerror or error}"
            self.place = "output"
        self.place = "rules" if isinstance(error, Infeasible | Undecided) else self.place_of(text)
        self.problem, self.anchor = text, "problem"

    def place_of(self, problem: str) -> str:
        """Return the first control that a problem names, or else the place that the action set."""
        flags = map(_control, _FLAG.finditer(problem))
        named = [*re.findall("^the (message|subject)", problem), *flags]
        return next((name for name in named if name in self.entries), self.place)

    def plain(self, text: str) -> str:
        """Put a message in the page's words: the label of a control stands for its flag."""

        def label(flag: re.Match[str]) -> str:
            words = WORDS["labels"].get(_control(flag))
            return f"“{words}”" if words else flag[0]

        text = text.replace(f"{self.directory}{os.sep}", "").replace("roster slips", "“Slips”")
        return _FLAG.sub(label, text)

    def number(self, name: str) -> int:
        """Return an entry that must be a whole number."""
        if not re.fullmatch(r"0*[1-9][0-9]{0,8}", text := self.entries[name].strip()):
            flag = name.replace("_", "-")
            raise InvalidInput(f"--{flag}: {shown(text)} is not a whole number from 1 up")
        return int(text)

    def texts(self, *names: str) -> dict[str, Any]:
        """Return entries as keyword arguments. An empty one is None."""
        return {name: self.entries[name].strip() or None for name in names}

    def output(self, own: str = "") -> Path:
        """Return where to save a draw: in the directory, and under a new name or its `own`."""
        self.place, stem = "output", self.entries["output"].strip().removesuffix(".json")
        path = self.directory / f"{stem}.json"
        if path.name != own and not re.fullmatch(r'[^\x00-\x1f<>:"/\\|?*.]{1,60}', stem):
            raise InvalidInput('give a name of 1 to 60 letters, without . / \\ : * ? " < > or |')
        if path.name != own and (path.exists() or path.is_symlink()):
            raise InvalidInput(f"a file named {path.name} exists already; choose another name")
        return path


def _control(flag: re.Match[str]) -> str:
    name = flag[1].replace("-", "_")
    return str(WORDS["controls"].get(name, name))


def _merged(arguments: dict[str, Any], name: str, value: Any) -> dict[str, Any]:
    if isinstance(old := arguments.get(name), dict):
        value = old | value
    elif isinstance(old, list):
        value = old + (value if isinstance(value, list) else [value])
    return arguments | {name: str(value) if isinstance(old, str) else value}


def uploaded(uploads: Uploads, control: str) -> list[Upload]:
    """Return the files that were chosen in a control. A name serves only to be shown."""
    files = [
        Upload(re.sub(r".*[/\\]|[\x00-\x1f]", "", file.filename) or "file", file.read())
        for file in uploads.getlist(control)
        if file.filename
    ]
    if any(len(file.content) > MAX_UPLOAD for file in files):
        raise RequestEntityTooLarge
    return files


def saved_draws(directory: Path) -> dict[str, Path]:
    """Return the draws that lie in the directory itself, and not behind a link, by name."""
    return {path.name: path for path in jobs.draws_in(directory) if not path.is_symlink()}


def zipped(files: Mapping[str, bytes]) -> bytes:
    """Return an archive of files."""
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as z:
        for name, data in files.items():
            z.writestr(name, data)
    return content.getvalue()
