"""A directory of slips, which never holds those of two draws."""

import os
from collections.abc import Callable, Mapping

from permsmith._core.errors import plural
from permsmith._core.files import Inputs, StrPath, write_all
from permsmith._core.spelling import listing
from permsmith.roster.delivery import pages
from permsmith.roster.delivery.slips import Slips
from permsmith.roster.delivery.wording import Say
from permsmith.roster.lineage import SHEET
from permsmith.tables import MIB

_SHEET, _MAIL_MERGE = f"{SHEET}.html", "mail-merge.csv"
_LARGEST_SLIP = 16 * MIB


def write_slips(slips: Slips, directory: StrPath, force: bool, inputs: Inputs, say: Say) -> None:
    """Write a page for each chosen giver, and a sheet and a mail merge of the same slips."""
    folder = Folder(directory, ".html", lambda content: content.decode(errors="replace"))
    folder.write(slips, slip_files(slips) if slips.chosen else {}, force, inputs, say)
    written = f"{plural(len(slips.chosen), 'page')}, {_SHEET} and {_MAIL_MERGE}"
    say(f"Wrote {written if slips.chosen else 'no page'} in {os.fspath(directory)}.")


def slip_files(slips: Slips) -> dict[str, bytes]:
    """Return the content of every file by its name."""
    files = {f"{slip.stem}.html": pages.page(slips, slip).encode() for slip in slips.chosen}
    return files | {
        _SHEET: pages.sheet(slips).encode(),
        _MAIL_MERGE: pages.mail_merge(slips).encode(),
    }


class Folder:
    """Where slips are files with one `ending`, and `page_in` finds the page in a file's content."""

    def __init__(self, path: StrPath, ending: str, page_in: Callable[[bytes], str]) -> None:
        self._path, self._ending, self._page_in = path, ending, page_in

    def write(
        self, slips: Slips, files: Mapping[str, bytes], force: bool, inputs: Inputs, say: Say
    ) -> None:
        """Write the files, and remove each other slip that this draw does not bear out."""
        true = {
            slip.stem + self._ending: (slip.giver.name, {r.name for r in slip.receivers})
            for slip in slips.all
        }
        stale, foreign = [], []
        for file in sorted(os.listdir(self._path) if os.path.isdir(self._path) else ()):
            if file.endswith(self._ending) and file not in files:
                giver, receivers = true.get(file, ("", set()))
                if not (names := self._names_in(file)):
                    foreign.append(file)
                elif names[0] != giver or set(names) != {giver, *receivers}:
                    stale.append(file)
        write_all(self._path, files, force=force, private=True, inputs=inputs, remove=stale)
        if stale:
            say(f"Removed, since they are not from this draw: {listing(stale)}.")
        if foreign:
            say(f"Also there, and not from this draw: {listing(foreign)}.")

    def _names_in(self, file: str) -> list[str]:
        path = os.path.join(self._path, file)
        if not (os.path.isfile(path) and os.access(path, os.R_OK)):
            return []
        with open(path, "rb") as stream:
            return pages.names_on(self._page_in(stream.read(_LARGEST_SLIP)))
