"""Reading and shuffling tables: speed, memory, and how often an encoding is guessed right."""

import datetime
import functools
import io
import os
import random
import sys
from collections import Counter
from collections.abc import Iterator

import gmpy2
import openpyxl
from faker import Faker

from benchmarks.measure import (
    G_HEADER,
    WORK,
    cpu_seconds,
    duration,
    paired,
    print_table,
    run_process,
    verdict,
)
from permsmith.tables.reading import read_tables

WESTERN = "es_ES es_MX fr_FR de_DE pt_BR pt_PT it_IT nl_NL sv_SE da_DK no_NO fi_FI ga_IE is_IS"
# For each group of lists, the encodings and the languages of their names.
LISTS = {
    "Western European, Windows": {"cp1252": f"{WESTERN} mixed mixed mixed mixed mixed mixed"},
    "Western European, old Macintosh": {"mac-roman": "es_ES fr_FR de_DE sv_SE mixed"},
    "other Latin alphabets": {
        "cp1250": "pl_PL cs_CZ hu_HU sl_SI hr_HR sk_SK",
        "cp1254": "tr_TR",
        "cp1257": "lt_LT lv_LV et_EE",
    },
    "other scripts": {
        "cp1251": "ru_RU uk_UA bg_BG",
        "cp1253": "el_GR",
        "cp1255": "he_IL",
        "cp1256": "ar_SA",
        "cp874": "th_TH",
        "cp932": "ja_JP",
        "cp949": "ko_KR",
        "gb18030": "zh_CN",
        "big5hkscs": "zh_TW",
    },
}


def g_seconds() -> float:
    return cpu_seconds(functools.partial(gmpy2.fac, 10**6))


def long_table() -> list[list[str]]:
    WORK.mkdir(parents=True, exist_ok=True)
    path, rng, peaks = WORK / "rows.csv", random.Random(1), []
    path.write_text("id,label\n" + "".join(f"{i},L{rng.randrange(1000)}\n" for i in range(10**6)))
    command = [sys.executable, "-m", "permsmith", "shuffle", str(path), "--max-run", "2", "label"]

    def shuffled() -> float:
        usage = run_process([*command, "--exact"])
        peaks.append(usage.peak_mib)
        return usage.cpu_seconds

    seconds, _, ratio = paired(shuffled, g_seconds, 3)
    work, peak = "`shuffle` on 10^6 rows with 1,000 labels, runs ≤ 2", max(peaks)
    return [
        [work, duration(seconds), f"{ratio:.2g} G (≤ 30)", verdict(ratio <= 30)],
        ["its peak memory", f"{peak:.0f} MiB", "≤ 500 MiB", verdict(peak <= 500)],
    ]


def workbook() -> list[str]:
    sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
    for i in range(20_000):
        day = datetime.date(2020, 1, 1 + i % 28)
        sheet.append([f"Person {i}", f"p{i}@example.org", f"T{i % 50}", i, day])
    book.save(file := io.BytesIO())

    def read() -> float:
        start = sum(os.times()[:4])  # With the time of the process that reads.
        read_tables(file.getvalue(), "f", None, bool, 10**6)
        return sum(os.times()[:4]) - start

    seconds, _, ratio = paired(read, g_seconds, 3)
    return [
        "reading a workbook of 20,000 rows and 5 columns",
        duration(seconds),
        f"{ratio:.2g} G",
        "",
    ]


def name_lists(language: str, rng: random.Random) -> Iterator[str]:
    """Yield 40 lists of 4 to 40 names: half of them plain, and half tables with addresses."""
    english = Faker("en_US")
    mixture = [*map(Faker, WESTERN.split()), *[english] * 25] if language == "mixed" else []
    makers = mixture or [Faker(language)]
    for maker in [english, *makers]:
        maker.seed_instance(rng.random())
    for number in range(40):
        names = [rng.choice(makers).name() for _ in range(rng.choice([4, 6, 10, 20, 40]))]
        rows = [f"{name},{english.user_name()}@example.org,Sales" for name in names]
        yield "\r\n".join(names if number % 2 else ["Name,Email,Team", *rows])


def guesses(languages: dict[str, str], rng: random.Random) -> list[int]:
    found = Counter[tuple[bool, bool]]()
    for encoding, names in languages.items():
        for text in (text for language in names.split() for text in name_lists(language, rng)):
            content = text.encode(encoding, "replace")
            if not text.isascii() and content.decode(encoding) == text:
                (table,) = read_tables(content, "f", None, "Name".__eq__, 100)
                assert table.text
                found["".join(table.text.records).rstrip() == text, bool(table.doubts())] += 1
    return [found.total(), found[True, True], found[False, True], found[False, False]]


def main() -> None:
    print_table(G_HEADER, [*long_table(), workbook()])
    rng = random.Random(2)
    print_table(
        ("names", "lists", "right, with a doubt", "wrong, with a doubt", "wrong, with no doubt"),
        [[group, *guesses(languages, rng)] for group, languages in LISTS.items()],
    )


if __name__ == "__main__":
    main()
