"""Runs what a form asks for: once only, in a thread, with progress, and until it is cancelled."""

import contextlib
import copy
import logging
import secrets
import threading
from collections.abc import Callable, Iterator

from permsmith._core.progress import display
from permsmith.app.screen import UPDATE, Form, Screen, Uploads
from permsmith.roster.delivery.sent import confined_to

_PATIENCE = 1.0  # Seconds. Work that takes longer gets a screen of progress.
_LASTING = ("saving", "sending")  # Once such a stage has begun, its outcome must be shown.


class _Cancelled(BaseException):
    """Ends the work from inside its report of progress."""


class Work:
    """One action on a copy of a screen. If the work is dropped, the screen stays as it was."""

    def __init__(self, screen: Screen, action: str) -> None:
        self.screen, self.action = copy.copy(screen), action
        self.screen.stop = threading.Event()
        self.stage: tuple[str, int, int | None, str] = "working", 0, None, ""
        self.is_lasting, self.ended = False, threading.Event()
        self._lock = threading.Lock()

    def run(self, password: str) -> None:
        """Do the action. Call it in a thread of its own."""
        display.set(self._meter)
        try:
            with contextlib.suppress(_Cancelled), confined_to(self.screen.directory):
                self.screen.perform(self.action, password)
        except Exception:
            logging.getLogger(__name__).exception("The page failed.")
            self.screen.problem = "permsmith has a fault. Its terminal shows the details."

    def cancel(self) -> bool:
        """Ask the work to stop. Return whether it will leave no trace."""
        with self._lock:
            self.screen.stop.set()
            return not self.is_lasting

    @contextlib.contextmanager
    def _meter(self, label: str, total: int | None, unit: str) -> Iterator[Callable[[int], None]]:
        done, outer = 0, self.stage

        def advance(steps: int) -> None:
            nonlocal done
            with self._lock:
                if self.screen.stop.is_set() and not self.is_lasting:
                    raise _Cancelled
                self.is_lasting |= label in _LASTING
            done += steps
            self.stage = outer if total == 1 and outer[2] else (label, done, total, unit)

        advance(0)
        yield advance
        self.stage = outer


class Visit:
    """A screen, its work in progress, and the ticket that its next action must bring.

    A ticket works once. So a form that comes again, by a double click or from the browser's
    history, does nothing a second time.
    """

    def __init__(self, screen: Screen) -> None:
        self.screen, self.ticket = screen, secrets.token_hex(8)
        self.work: Work | None = None
        self._used, self._lock = ("", ""), threading.Lock()

    def submit(self, form: Form, uploads: Uploads, ticket: str) -> None:
        """Take the form's entries, start its action, and wait a moment for the end."""
        action = form.get("do", UPDATE)
        with self._lock:
            is_busy = self.work is not None and self.work.action != UPDATE
            is_repeat = ticket == self._used[0] and action in (self._used[1], UPDATE)
            if not (is_busy or is_repeat):
                if self.work:
                    self.work.cancel()
                self.screen.take(form, uploads)
                if action != UPDATE and ticket == self.ticket:
                    self._used, self.ticket = (ticket, action), secrets.token_hex(8)
                elif action != UPDATE:
                    self.screen.notice = "That page was out of date, so nothing was done."
                    action = UPDATE
                self.work = Work(self.screen, action)
                arguments = self.work, form.get("password", "")
                threading.Thread(target=self._run, args=arguments, daemon=True).start()
            work = self.work
        if work:
            work.ended.wait(_PATIENCE)

    def cancel(self, ticket: str) -> None:
        """Stop the work. A search that reports no progress runs on unseen, and saves nothing."""
        with self._lock:
            work = self.work if ticket == self.ticket else None
            if work and work.cancel():
                self.screen.notice = "Cancelled. Nothing was saved or sent."
                work = self.work = None
        if work:
            work.ended.wait(_PATIENCE)

    def _run(self, work: Work, password: str) -> None:
        work.run(password)
        with self._lock:
            if self.work is work:
                self.screen, self.work = work.screen, None
        work.ended.set()
