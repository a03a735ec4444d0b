"""`permsmith judge`: finds the sub-command, and imports only what that one needs."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from permsmith.cli.parsing import Parser


def build_parser() -> "Parser":
    from permsmith.cli.judge import parser

    return parser.build_parser()


def main(words: list[str]) -> int:
    if words[1:2] in (["check-input"], ["check-answer"]):
        from permsmith.cli.judge.checks import main
    elif words[1:2] == ["stress"]:
        from permsmith.cli.judge.stress import main
    else:
        from permsmith.cli.judge.suites import main
    return main(words[1:])
