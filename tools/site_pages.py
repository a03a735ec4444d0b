"""An MkDocs hook that adds the README, and the reference to the library and the commands."""

import argparse
import importlib
import inspect
import os
import re
from collections.abc import Iterator
from pathlib import Path

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from permsmith.cli.families.parameters import build_parser
from permsmith.families.family import Family
from permsmith.families.registry import FAMILIES

README = Path(__file__).parent.parent / "README.md"
MODULES = ("permsmith", "permsmith.rules", "permsmith.stats", "permsmith.roster")
COMMANDS = ("shuffle", "solve", "judge", "roster", "app")
ONLY_RETURNED = ("Delivery", "Draw", "People", "Violation")  # Users do not call these classes.


class FenceExamples(griffe.Extension):
    """Show a docstring's example as code, even if it has no heading."""

    def on_instance(self, *, obj: griffe.Object, **_: object) -> None:
        if obj.docstring:
            obj.docstring.value = fenced(obj.docstring.value)


def fenced(text: str) -> str:
    return re.sub(r"^>>> .*(\n.+)*", "```pycon\n\\g<0>\n```", text, flags=re.M)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    os.environ.update(COLUMNS="80", NO_COLOR="1")  # argparse formats for the terminal.
    pages = {
        "index.md": home_page(),
        "reference/operations.md": operations_page(),
        "reference/commands/overview.md": help_section(parser_of("overview"), level=1),
        "reference/commands/families.md": "\n".join(families_page()),
    }
    for name in MODULES:
        pages[f"reference/{name.rpartition('.')[2]}.md"] = "\n\n".join(module_page(name))
    for name in COMMANDS:
        pages[f"reference/commands/{name}.md"] = "\n".join(command_page(parser_of(name)))
    for path, text in pages.items():
        files.append(File.generated(config, path, content=text))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """Leave only the text of a link to a file outside docs/, since the site lacks that file."""
    outside = re.escape("../" * len(Path(page.file.src_uri).parts))
    return re.sub(rf"\[([^][]*)\]\({outside}[^)]*\)", r"\1", markdown)


def home_page() -> str:
    """Return the README, with its links as they would be from docs/."""
    text = re.sub(r"\]\((?!https:|#)", "](../", README.read_text(encoding="utf-8"))
    return text.replace("](../docs/", "](")


def module_page(name: str) -> Iterator[str]:
    module = importlib.import_module(name)
    yield f"# {name}"
    yield fenced(module.__doc__ or "")
    if name == "permsmith":
        yield "Every family below also has [the operations of all families](operations.md)."
    members = {member: getattr(module, member) for member in module.__all__}
    for member, value in sorted(members.items(), key=lambda item: inspect.isclass(item[1])):
        if not inspect.ismodule(value):
            is_raised = inspect.isclass(value) and issubclass(value, Exception)
            is_called = not is_raised and member not in ONLY_RETURNED
            yield f"::: {name}.{member}\n    options: {{merge_init_into_class: {is_called}}}"


def operations_page() -> str:
    options = "{inherited_members: true, show_root_heading: false, show_root_toc_entry: false}"
    return f"# Operations of all families\n\n::: {Family.__module__}.Family\n    options: {options}"


def parser_of(command: str) -> argparse.ArgumentParser:
    module = importlib.import_module(f"permsmith.cli.{command}" + ".parser" * (command == "judge"))
    parser: argparse.ArgumentParser = module.build_parser()
    return parser


def subcommands(parser: argparse.ArgumentParser) -> Iterator[argparse.ArgumentParser]:
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            yield from action.choices.values()


def help_section(parser: argparse.ArgumentParser, level: int) -> str:
    return f"{'#' * level} {parser.prog}\n\n```text\n{parser.format_help()}```\n"


def command_page(parser: argparse.ArgumentParser, level: int = 1) -> Iterator[str]:
    yield help_section(parser, level)
    for command in subcommands(parser):
        yield from command_page(command, level + 1)


def families_page() -> Iterator[str]:
    first, *others = (build_parser(entry) for entry in FAMILIES)
    yield "# permsmith FAMILY\n"
    yield "All families have the same commands. They are shown here for the first family.\n"
    yield from command_page(first, level=2)
    for parser in others:
        yield help_section(parser, level=2)
