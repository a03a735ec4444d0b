"""Right files in the shapes of other programs and people. At most 1 in 20 may raise a doubt."""

# ruff: noqa: E501

import shlex
from itertools import cycle, islice

import pytest

from permsmith.shuffling.design import Request
from permsmith.shuffling.job import Job

NAMES = "Ida Vik|Olaf Ek|Pia Holm|Zoë Rask|Li Wei|Ana Núñez|Tom O'Neil|Sam Lee|Sam Li|Eva Berg"
WORDS = "table|cable|house|mouse|river|garden|pencil|window|apple|chair|cloud|stone|bread"
SONGS = "Dawn|Rain, Again|1999|Help!|Intro|Don't Go|Part II|Part III|Why?|Blue (Live)|Snow"
ARTISTS = "ABBA|ABBA|Björk|AC/DC|Muse|Muse|Muse|U2|The Who|The The|Blur|Sade|Slade"
QUESTIONS = "What is 2 + 2?|Who wrote it?|Name a prime.|Which is largest?|When did it end?"
# The header, a column's cells in turn (# is the row's number), the rows, and the rules.
SHAPES = [
    ("text,letterColor,corrAns,congruent", "red|green|blue;red|green;left|down;1|0", 12, "--max-run 2 congruent"),
    ("text,letterColor,corrAns,congruent", "red|green|blue;red|green;left|down;1|0", 12, ""),
    ("image,category,correct_key", "img/face#.png;face|house|car;f|j", 48, "--max-run 3 category"),
    ("image,category", "img/#.jpg;old|new", 40, "--max-run 3 2"),
    ("ID\tWeight\tNested\tProcedure\tStimulus", f"#;1;;TrialProc;{WORDS}", 26, "--min-gap 4 stimulus"),
    ("item\tcond\tsentence", "#;a|b|c|d|filler|filler;The cat # sat, and slept.", 60, "--max-run 2 cond"),
    ("prime,target,soa,related", f"{WORDS};{WORDS.upper()};50|150|250;yes|no", 52, "--min-gap 2 prime"),
    ("word,freq,lexical", f"{WORDS};3.25|0.5|12;word|nonword", 13, "--max-run 3 lexical"),
    ("trial,type", "#;go|go|go|no-go", 100, "--max-run 1 type=no-go"),
    ("tone,freq_hz", "standard|standard|standard|standard|deviant;1000|1000|1200", 90, "--min-gap 2 tone=deviant"),
    ("cue,side,valid,iti", "<|>|+;L|R;TRUE|FALSE;0.5|0.75|1", 24, "--max-run 3 side+valid"),
    ("stim,angle", "R|F|G;0|45|90|135|180|-45|-90", 42, "--max-run 1 angle"),
    ("letter,target", "B|C|D|F|G|H|K;0|0|1", 42, "--min-gap 2 letter"),
    ("block,task,stim,note", "1|2|3;A|B;s#.wav;|||||check level", 36, "--together block"),
    ("Wort;Bedingung;Dauer", f"{WORDS};kongruent|inkongruent;0,5|1,5", 26, "--max-run 2 Bedingung"),
    ("mot;catégorie", f"{WORDS};animé|inanimé", 13, "--max-run 2 catégorie"),
    ("刺激,条件", "犬|猫|山|川;一致|不一致", 16, "--max-run 2 条件"),
    ("слово,тип", "дом|том|кот|кит;цель|филлер", 16, "--max-run 2 тип"),
    (",stimulus,condition", "#;s#;low|high", 20, "--max-run 2 condition"),
    (",stimulus,condition", "#;s#;low|high", 20, ""),
    ("Study 2, version 3\n\nitem,cond,ms", "#;A|B;500", 20, "--max-run 2 cond"),
    ("Track Name,Artist Name(s),Album Name,Duration (ms)", f"{SONGS};{ARTISTS};Gold|Post|Hits;201#", 13, "--max-run 1 'Artist Name(s)'"),
    ("Name\tArtist\tAlbum\tYear", f"{SONGS};{ARTISTS};Vol. 1|Vol. 2|Live;1999|2004", 22, "--together album"),
    ("Title,Artist,Length", f"{SONGS};{ARTISTS};3:05|4:41|2:59", 11, ""),
    ("Title,Artist", f"{SONGS};{ARTISTS}", 11, "--min-gap 1 artist"),
    ("Title,Artist", f"{SONGS};{ARTISTS}", 11, ""),
    ("Dance,Song,BPM", f"Waltz|Tango|Salsa|Samba|Rumba;{SONGS};90|120", 20, "--min-gap 2 dance"),
    ("Question,A,B,C,D,Answer", f"{QUESTIONS};4|Oslo;5|Bern;6|Riga;None of these;A|C|B", 15, ""),
    ("Question,Topic,Points", f"{QUESTIONS};Algebra|Geometry|Logic;1|2", 15, "--max-run 1 topic"),
    ("question,option,correct", "Q1|Q2|Q3;True|False|Both|12;x|||", 12, "--together question"),
    ("item,scale,reversed", "I like thing #.;E|A|C|N|O;|R", 50, "--min-gap 2 scale"),
    ("code,facet", "BFI#;Anxiety|Anger|Activity|Altruism|Order", 30, "--min-gap 2 facet"),
    ("Front,Back,Tags", f"{WORDS};der Tisch|das Haus|die Maus;unit1|unit2|unit10", 13, "--max-run 2 tags"),
    ("Sample_ID,Group,Sex,Age", "S#;case|control;M|F|F;34|51|67|NA", 96, "--balanced 24 group"),
    ("Sample_ID,Group,Sex,Age", "S#;case|control;M|F|F;34|51|67|29", 96, ""),
    ("Well,Treatment,Dose", "A#;DMSO|Drug A|Drug B;0.1|1|10|100", 24, "--max-run 1 dose"),
    ("sample,genotype,day", "m#;WT|KO|+/-|+/+|-/-;D1|D7|D14", 30, "--max-run 2 genotype"),
    ("plot,variety,rep", "#;V1|V2|V3|V10;I|II|III", 24, "--together rep"),
    ("File Name,Type,Vial", "run_#.raw;Sample|Sample|Sample|Sample|Sample|QC;1:A,#", 36, "--min-gap 3 type=QC"),
    ("participant,arm,site", "P#;placebo|active;Oslo|Bern", 40, "--balanced 4 arm"),
    ("Name,Email", f"{NAMES};p#@example.org", 10, ""),
    ("Speaker,Lab,Minutes", f"{NAMES};Chen|Cohen|Diaz;10|15", 10, "--max-run 1 lab"),
    ("Last name,First name,Class", "Vik|Ek|Holm|Rask|Lee;Ida|Olaf|Pia|Eva;7a|7b", 20, ""),
    ("Timestamp,Your name,Act", f"2026/03/0# 10:00;{NAMES};Song|Dance|Comedy", 9, "--max-run 1 act"),
    ("Rider,Horse,Club", f"{NAMES};Star|Storm|Bella;North|South", 20, "--min-gap 3 rider"),
    ("Meal,Kind", "Soup #;fish|meat|veg", 21, "--max-run 1 kind"),
    ("name", NAMES, 10, "--min-gap 1 name"),
    ("", NAMES, 10, ""),
    ("", NAMES, 10, "--no-header"),
    ("", WORDS, 13, "--no-header"),
    ("", "go|go|go|stop", 40, "--max-run 3 1"),
    ("", "#", 30, ""),
    ("", "stimuli/face#.png", 30, ""),
    ("", "/music/Ada/# Dawn.mp3", 12, ""),
    ("", "Ada - Dawn|Ben - Rain|Cy - Snow|Di - Mist", 4, ""),
    ("", "What is it?|Who is it?|When was it?", 3, ""),
    ("", "https://example.org/watch?v=#", 9, ""),
    ("", "p#@example.org", 9, ""),
    ("", f"{WORDS};noun|verb", 13, "--max-run 2 2"),
    ("", "#;1|2;0.5|0.25", 20, "--max-run 2 2"),
]  # fmt: skip


def job_for(header, columns, size, words):
    separator = next((mark for mark in "\t;" if mark in header), ",")
    lines = [header] if header else []
    cells = zip(*(cycle(column.split("|")) for column in columns.split(";")), strict=False)
    for number, row in enumerate(islice(cells, size), 1):
        quoted = (f'"{cell}"' if separator in cell else cell for cell in row)
        lines.append(separator.join(quoted).replace("#", str(number)))
    rules = [shlex.split(words)] if words not in ("", "--no-header") else []
    request = Request(rules, header=False if words == "--no-header" else None)
    return Job("\r\n".join(lines).encode(), "f.csv", request)


@pytest.mark.parametrize("shape", SHAPES, ids=range(len(SHAPES)))
def test_the_items_are_found_or_doubted(shape):
    job = job_for(*shape)
    assert len(job.items.rows) == shape[2] or [doubt.kind for doubt in job.doubts] == ["header"]


def test_few_are_stopped():
    doubts = [found for shape in SHAPES if (found := job_for(*shape).doubts)]
    assert len(doubts) <= len(SHAPES) / 20, doubts
