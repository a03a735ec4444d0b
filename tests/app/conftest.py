import io
import subprocess
import sys
import time
from subprocess import PIPE
from urllib.parse import urljoin, urlsplit

import pytest
from bs4 import BeautifulSoup
from werkzeug.datastructures import MultiDict

from permsmith import roster
from permsmith._core.errors import CommandLine
from permsmith.app import Page
from tests.roster.delivery.conftest import authority, serve  # noqa: F401

SITE = "http://127.0.0.1:8765"
PATIENCE = 240  # Seconds. Only a failing test waits this long.


class Visitor:
    """Fills in the page's own forms by their labels, as a browser without script would."""

    def __init__(self, directory):
        self.app = Page(directory)
        self.home = f"{SITE}/{self.app.token}/"
        self.seen = []  # Every page's source.
        self.go(self.home)

    def request(self, address, method="GET", **options):
        path = urlsplit(urljoin(self.home, address)).path
        return self.app.test_client().open(path, base_url=SITE, method=method, **options)

    def go(self, address, wait=True):
        deadline = time.monotonic() + PATIENCE
        while True:
            self.response, self.address = self.request(address), address
            if self.response.status_code == 303:
                address = self.response.location
                continue
            self.seen.append(self.response.text)
            self.page = BeautifulSoup(self.response.text, "html.parser")
            if not (wait and self.page.find(id="work")):
                assert "has a fault" not in self.response.text
                return self
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def text(self, selector="main"):
        return " ".join(" ".join(e.get_text() for e in self.page.select(selector)).split())

    def rows(self, selector="#table"):
        rows = self.page.select(f"{selector} tr")
        return [[c.get_text().strip() for c in row.select("th, td")] for row in rows]

    def control(self, label, within="main"):
        found = self.page.select(f"{within} label")
        tag = next(each for each in found if each.get_text().strip() == label)
        return self.page.find(id=tag["for"]) if tag.get("for") else tag.input

    def fill(self, label, value, within="main"):
        control = self.control(label, within)
        if control.name == "select":
            options = control.select("option")
            for option in options:
                option.attrs.pop("selected", None)
            next(o for o in options if value in (o["value"], o.get_text()))["selected"] = ""
        elif control.name == "textarea":
            control.string = "\n" + value
        elif control.get("type") != "checkbox":
            control["value"] = value
        elif value:
            control["checked"] = ""
        else:
            del control["checked"]
        return self

    def form(self, words):
        """Return the address and the entries that a button would send."""
        button = next(
            each
            for each in self.page.select("button")
            if each.get("aria-label", each.get_text()).startswith(words)
        )
        form, data = button.find_parent("form"), MultiDict()
        for each in form.select("input[name]:not([disabled]), select, textarea"):
            if each.name == "select":
                data.add(each["name"], (each.select_one("[selected]") or each.option)["value"])
            elif each.name == "textarea":
                data.add(each["name"], each.get_text().removeprefix("\n").replace("\n", "\r\n"))
            elif each.get("type") == "checkbox" and each.has_attr("checked"):
                data.add(each["name"], each.get("value", "on"))
            elif each.get("type") not in ("checkbox", "file"):
                data.add(each["name"], each.get("value", ""))
        if button.get("name"):
            data.add(button["name"], button["value"])
        return form.get("action", self.address), data

    def post(self, address, data, wait=True):
        response = self.request(address, "POST", data=data, headers={"Origin": SITE})
        assert response.status_code == 303
        return self.go(response.location, wait)

    def press(self, words, wait=True, **files):
        address, data = self.form(words)
        for control, (name, content) in files.items():
            data.add(control, (io.BytesIO(content), name))
        return self.post(address, data, wait)

    def link(self, words):
        return next(a["href"] for a in self.page.select("a") if a.get_text().startswith(words))

    def follow(self, words):
        return self.go(self.link(words))

    def download(self, words):
        return self.request(self.link(words)).data

    def shuffle(self, content, name="f.csv"):
        return self.go(self.home).press("Continue to shuffle", file=(name, content))

    def people(self, content, name="people.csv"):
        return self.go(self.home).press("Continue to the draw", file=(name, content))

    def add_rule(self, kind, **words):
        self.fill("Another rule" if self.page.select(".rule") else "A rule", kind)
        rule = "#" + self.press("Add the rule").page.select(".rule")[-1]["id"]
        for label, value in words.items():
            self.fill(label.replace("_", " "), value, rule).press("Update")
        return self

    def draw(self, name="party"):
        self.fill("Name of the draw", name).press("Draw and save")
        assert self.text("h1") == name, self.text("#problem, #questions")
        return roster.load(self.app.directory / f"{name}.json")

    def preview(self, box):
        self.follow("E-mail").fill("Your address", "ada@example.org").press("Preview")
        return self.fill("Mail server", box.place)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "draws").mkdir()
    return tmp_path / "draws"


@pytest.fixture
def user(folder):
    with CommandLine():
        yield Visitor(folder)


@pytest.fixture
def started(folder):
    """The real command, with the address that it printed."""
    command = [sys.executable, "-m", "permsmith", "app", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=PIPE, stderr=PIPE, text=True) as process:
        process.address = process.stdout.readline().strip()
        yield process
        process.kill()
