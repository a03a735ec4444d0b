"""The CPU time of each step on the page, for a file of ROWS rows. The target is 1 s for 2,000.

Run it as `python -m benchmarks.page [ROWS]`. It uses the page's forms without a browser, and counts
only the time inside the requests, with that of the process that reads a workbook.
"""

import io
import os
import random
import sys
import tempfile
from pathlib import Path

import openpyxl

from permsmith._core.errors import CommandLine
from permsmith.app import work
from tests.app.conftest import Visitor

SYLLABLES = [consonant + vowel for consonant in "bdklmnrstv" for vowel in "aeiou"]


class TimedVisitor(Visitor):
    seconds = 0.0

    def request(self, *arguments, **options):
        start = sum(os.times()[:4])
        response = super().request(*arguments, **options)
        self.seconds += sum(os.times()[:4]) - start
        return response


def word():
    return "".join(random.choices(SYLLABLES, k=5)).title()


def as_csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows).encode()


def as_workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def steps(user, size):
    """Do each step, and then yield its name."""
    trials = [("n", "word", "ink"), *((i, word(), f"c{i % 8}") for i in range(size))]
    homes = [word() for _ in range(size)]
    people = [("Name", "Email", "Household")]
    people += [
        (f"{word()} {homes[i // 2]}", f"p{i}@example.org", homes[i // 2]) for i in range(size)
    ]
    for kind, write in ("xlsx", as_workbook), ("csv", as_csv):
        user.shuffle(write(trials), f"f.{kind}")
        yield f"read a table ({kind})"
        user.fill("A rule", "--max-run").press("Add the rule")
        yield "add a rule"
        user.fill("Number", "3").press("Shuffle").download("Download")
        yield "shuffle and download"
        user.people(write(people), f"f.{kind}")
        yield f"read people ({kind})"
        user.fill(people[1][0], False).press("Update")
        yield "leave somebody out"
    user.draw()
    yield "draw"
    user.follow("Slips").press("Make the slips")
    yield "open the tab and make slips"
    user.follow("E-mail").fill("Your address", "ada@example.org").press("Preview")
    yield "open the tab and preview mail"
    user.follow("Changes").fill("Who joins", "Ivy Lund").press("Save the changes")
    yield "open the tab and amend"
    user.press("Show all pairs")
    yield "show the pairs"


def main():
    random.seed(1)
    work._PATIENCE = 600  # So that all of the work falls inside its request.
    with tempfile.TemporaryDirectory() as folder, CommandLine():
        user = TimedVisitor(Path(folder))
        for name in steps(user, int(sys.argv[1]) if sys.argv[1:] else 2000):
            assert not user.text("#problem, #questions"), user.text("#problem, #questions")
            print(f"{name:32}{user.seconds:5.2f} s")
            user.seconds = 0.0


if __name__ == "__main__":
    main()
