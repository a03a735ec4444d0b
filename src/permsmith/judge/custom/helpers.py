"""A generator, validator, reference or checker. Its failures are never the solution's."""

from permsmith._core.errors import InvalidInput
from permsmith.judge.excerpts import printable, section
from permsmith.judge.run.build import prepare
from permsmith.judge.run.messages import MIB, Ending, Limits, Request, Verdict
from permsmith.judge.run.runner import NoVerdict, Runner

MOST_OUTPUT = 256 * MIB


class Helper:
    def __init__(self, runner: Runner, role: str, text: str, limits: Limits) -> None:
        self._runner, self._role, self.text, self.limits = runner, role, text, limits
        try:
            self._program = prepare(runner, [text], limits.memory)
        except InvalidInput as error:
            raise InvalidInput(f"--{role}: {error}") from None

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        joins_streams: bool = False,
        filled: dict[str, str] | None = None,
        seconds: float | None = None,
    ) -> tuple[Ending, bytes]:
        """`filled` gives the text for each placeholder in the command."""
        command = self._program.command
        for placeholder, text in (filled or {}).items():
            command = tuple(word.replace(placeholder, text) for word in command)
        program = self._program._replace(command=(*command, *arguments))
        limits = self.limits._replace(seconds=seconds or self.limits.seconds)
        request = Request(program, limits, MOST_OUTPUT, joins_streams=joins_streams)
        try:
            ending, output = self._runner.run(request, stdin)
        except InvalidInput as error:
            raise InvalidInput(f"--{self._role}: {error}") from None
        if ending.verdict == Verdict.PASSED and ending.has_lost_thread:
            reason = "one of its threads died of an exception"
            return ending._replace(verdict=Verdict.CRASH, reason=reason), output
        # To the user, "the program" is the solution.
        return ending._replace(reason=ending.reason.replace("the program", "it", 1)), output

    def failure(self, cause: str, said: bytes, **texts: bytes) -> NoVerdict:
        """Return the error to raise, which shows the `texts` and the end of what it `said`."""
        lines = [f"the {self._role} failed: {printable(cause)}"]
        for title, text in texts.items():
            lines += section(title, text)
        if said:
            lines += section("it said", said, end=True)
        return NoVerdict(lines, texts.get("input"))
