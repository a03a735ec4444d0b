"""The user's generator, reference and checker. Their failures are never the solution's."""

from permsmith._core.errors import Error, InvalidInput
from permsmith.judge.excerpts import printable, section
from permsmith.judge.run.build import prepare
from permsmith.judge.run.messages import MIB, Ending, Limits, Request
from permsmith.judge.run.runner import Runner

MOST_OUTPUT = 256 * MIB


class Helper:
    def __init__(self, runner: Runner, role: str, text: str, limits: Limits) -> None:
        self._runner, self._role, self.text, self.limits = runner, role, text, limits
        try:
            self._program = prepare(runner, [text], limits.memory)
        except InvalidInput as error:
            raise InvalidInput(f"--{role}: {error}") from None

    def run(
        self, *arguments: str, stdin: bytes = b"", joins_streams: bool = False
    ) -> tuple[Ending, bytes]:
        program = self._program.given(*arguments)
        request = Request(program, self.limits, MOST_OUTPUT, joins_streams=joins_streams)
        try:
            return self._runner.run(request, stdin)
        except InvalidInput as error:
            raise InvalidInput(f"--{self._role}: {error}") from None

    def failure(self, cause: str, said: bytes, **texts: bytes) -> Error:
        """Return the error to raise, which shows the `texts` and the end of what it `said`."""
        lines = [f"the {self._role} failed: {printable(cause)}"]
        for title, text in texts.items():
            lines += section(title, text)
        return Error("\n".join(lines + (section("it said", said, end=True) if said else [])))
