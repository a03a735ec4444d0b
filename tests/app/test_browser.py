"""Both jobs from end to end: the real command, the system's Chromium, and a mail server."""

import io
import os
import shutil
import zipfile
from itertools import pairwise

import pytest

from permsmith import roster
from permsmith.app.screen import MAX_UPLOAD
from tests.app.conftest import PATIENCE
from tests.app.test_draws import Gate
from tests.app.test_shuffling import ROWS, TABLE, rows_in
from tests.roster.delivery.conftest import ADDRESSES, NAMES, PEOPLE, body

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
UNLABELLED = """() => [...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
    .filter(each => !each.labels.length && !each.ariaLabel).map(each => each.outerHTML)"""
IDS = "() => [...document.querySelectorAll('[id]')].map(each => each.id)"
TRANSFER = """text => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "dropped.csv"));
    return transfer;
}"""


@pytest.fixture(scope="module")
def browser():
    lacking = pytest.fail if os.environ.get("PERMSMITH_REQUIRE_BROWSER") == "1" else pytest.skip
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        lacking("the page's tests in a browser need chromium on PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        lacking("the page's tests in a browser need Playwright")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


class Tab:
    """A narrow window. After each step, its page must fit and have a label for each control."""

    def __init__(self, context, address):
        self.page = context.new_page()
        self.page.goto(address)

    def settled(self):
        # On the way from progress to its outcome there is a moment with neither.
        self.page.wait_for_selector("#form:not([aria-busy]), .welcome, .alone:not(#work)")
        self.page.wait_for_load_state()
        assert self.page.evaluate(UNLABELLED) == []
        assert len(ids := self.page.evaluate(IDS)) == len(set(ids))
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        return self

    def leading_on(self, step):
        with self.page.expect_navigation():
            step()
        return self.settled()

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def press(self, name):
        return self.leading_on(self.button(name).click)

    def follow(self, name):
        return self.leading_on(self.page.get_by_role("link", name=name, exact=True).click)

    def field(self, label):
        return self.page.get_by_label(label, exact=True).first

    def tab_to(self, name):
        for _ in range(80):
            self.page.keyboard.press("Tab")
            if self.page.locator(":focus").and_(name).count():
                return
        pytest.fail(f"the keyboard does not reach {name}")

    def download(self, name):
        with self.page.expect_download() as event:
            self.page.get_by_role("link", name=name).click()
        return event.value.path().read_bytes()

    def text(self, selector="main"):
        return self.page.inner_text(selector)


@pytest.fixture
def tab(browser, started):
    context, faults = browser.new_context(viewport={"width": 360, "height": 740}), []
    context.set_default_timeout(PATIENCE * 1000)
    context.on("weberror", lambda event: faults.append(event.error))
    context.on("console", lambda message: message.type == "error" and faults.append(message.text))
    context.on("request", lambda r: r.url.startswith(started.address) or faults.append(r.url))
    yield Tab(context, started.address)
    assert context.storage_state() == {"cookies": [], "origins": []}
    context.close()
    assert faults == []


def test_a_dropped_table_is_shuffled(tab):
    transfer = tab.page.evaluate_handle(TRANSFER, TABLE.decode())
    place = tab.page.locator(".drop").first
    tab.leading_on(lambda: place.dispatch_event("drop", {"dataTransfer": transfer}))
    tab.field("A rule").select_option("--min-gap")
    assert "cannot be met" in tab.press("Add the rule").press("Shuffle").text("#problem")

    tab.field("Column").focus()
    tab.field("Column").select_option("ink")
    assert "green" in tab.settled().field("For").inner_text()
    assert tab.page.evaluate("document.activeElement.id") == "0.COLUMN"
    tab.field("Number").fill("1")
    first = tab.press("Shuffle").download("Download")
    assert sorted(rows_in(first)) == sorted(ROWS)
    assert all(a[1] != b[1] for a, b in pairwise(rows_in(first)))

    tab.page.reload()
    tab.page.go_back()
    assert tab.settled().download("Download") == first


def test_the_keyboard_is_enough(tab, folder):
    keys = tab.page.keyboard
    tab.tab_to(tab.field("Or type the names"))
    keys.type("Ada\nBen\nCy\n<script>alert(1)</script>")
    tab.tab_to(tab.button("Continue to the draw"))
    tab.leading_on(lambda: keys.press("Enter"))
    tab.tab_to(tab.button("Go on as permsmith guessed"))
    tab.leading_on(lambda: keys.press("Enter"))
    tab.tab_to(tab.field("Ben"))
    keys.press("Space")
    assert "3 of 4" in tab.settled().text("#who")
    assert tab.page.evaluate("document.activeElement.value") == "Ben"
    tab.tab_to(tab.field("Name of the draw"))
    keys.type("keys")
    tab.leading_on(lambda: keys.press("Enter"))
    assert list(folder.iterdir()) == []
    tab.tab_to(tab.button("Draw and save"))
    tab.leading_on(lambda: keys.press("Enter"))
    assert roster.load(folder / "keys.json").people == ["Ada", "Cy", "<script>alert(1)</script>"]
    assert "<script>alert(1)</script>" in tab.text("#table")


@pytest.mark.filterwarnings("ignore:Requiring AUTH")
def test_a_gift_exchange(tab, folder, serve, started):
    box = serve(login=True, auth_require_tls=False)
    file = {"name": "p.csv", "mimeType": "text/csv", "buffer": PEOPLE.encode()}
    tab.leading_on(lambda: tab.page.set_input_files("#people-file", file))
    tab.field("Name of the draw").fill("party")
    tab.leading_on(tab.button("Draw and save").dblclick)
    saved, draw = (folder / "party.json").read_bytes(), roster.load(folder / "party.json")
    tab.page.go_back()
    assert "has been drawn" in tab.settled().text()

    tab.follow("Open party.json").follow("Slips").press("Make the slips")
    assert len(zipfile.ZipFile(io.BytesIO(tab.download("Download the slips"))).namelist()) == 7
    with tab.page.expect_popup() as sheet:
        tab.page.get_by_role("link", name="Open the sheet").click()
    assert draw.pairs[0][1] in sheet.value.locator(".inside").first.inner_text()
    sheet.value.close()

    tab.follow("E-mail").field("Your address").fill("ada@example.org")
    tab.press("Preview").field("Mail server").fill(box.place)
    tab.field("User name").fill("ada")
    tab.field("Password").fill(box.password)
    box.faults["DATA", ADDRESSES[2]] = gate = Gate()
    tab.button("Send 5 messages").dblclick()
    tab.page.get_by_text("2 of 5 messages").wait_for()
    tab.page.reload()
    gate.opened.set()
    assert "Sent 5 messages" in tab.settled().text("#delivery")
    tab.page.reload()
    tab.page.go_back()
    assert box.recipients == ADDRESSES
    for (_, receiver), address in zip(draw.pairs, ADDRESSES, strict=True):
        assert receiver in body(box.messages[address])
    assert (folder / "party.json").read_bytes() == saved

    tab.page.goto(started.address)
    tab.follow("party.json").follow("Changes").field("Who joins").fill(
        "Ivy Okafor <ivy@example.org>"
    )
    tab.press("Save the changes").follow("Tell those who need it").press("Preview")
    tab.field("Password").fill(box.password)
    tab.leading_on(lambda: tab.field("Password").press("Enter"))
    (changed,) = roster.load(folder / "party.json").changed
    assert box.recipients[5:] == [ADDRESSES[NAMES.index(changed)], "ivy@example.org"]

    tab.follow("Overview").page.get_by_text("All pairs", exact=True).click()
    assert "Receiver" in tab.press("Show all pairs").text("#pairs")
    tab.follow("Slips").page.go_back()
    tab.page.get_by_text("You need not look").wait_for()
    started.kill()
    assert [len(output.splitlines()) for output in started.communicate()] == [0, 1]  # No log.


def test_a_file_past_the_limit_is_refused_beside_its_control(tab, tmp_path, started):
    (path := tmp_path / "large.csv").write_bytes(b"a" * (MAX_UPLOAD + 1))
    tab.field("Or paste a list or a table").fill("kept")
    tab.page.set_input_files("#shuffle-file", path)
    assert "16 MiB" in tab.text(".drop .problem")
    assert tab.page.url == started.address
    assert tab.field("Or paste a list or a table").input_value() == "kept"
