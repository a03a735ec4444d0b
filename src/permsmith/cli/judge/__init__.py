"""`permsmith judge`: finds the sub-command, and imports only what that one needs."""


def main(words: list[str]) -> int:
    if words[1:2] in (["check-input"], ["check-answer"]):
        from permsmith.cli.judge.checks import main
    elif words[1:2] == ["stress"]:
        from permsmith.cli.judge.stress import main
    else:
        from permsmith.cli.judge.parser import main
    return main(words[1:])
