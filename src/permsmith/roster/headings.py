"""What a column's heading says about its content."""

import enum
import re
from functools import lru_cache

from permsmith.roster.names import unaccented


class Role(enum.Enum):
    """The kinds of column that permsmith understands."""

    NAME = "name"
    EMAIL = "email"
    ID = "id"
    GROUP = "group"
    APART = "apart"
    NOT_TO = "not-to"
    GIVES_TO = "gives-to"
    WISHES = "wishes"
    IGNORE = "ignore"
    TEAM = "team"  # By --review.
    POOL = "pool"  # By --within.
    PERSON = "person"  # "Student": names, unless a better column has them.
    FIRST = "first name"
    LAST = "last name"
    SUBMITTED = "submitted"
    OTHER = "other"  # Shows only that its row is the header.


CHOICES = {role.value: role for role in list(Role)[: list(Role).index(Role.TEAM)]}  # Of --column.

_WHO = (
    "(student|participant|person|member|employee|attendee|guest|player|learner|pupil|staff"
    "|colleague|contact|friend|team member|family member|volunteer|respondent"
    "|giver|reviewer|author)"
)
_PLEASE = r"((please )?(what is|what s|whats|enter|type|write|give|tell us) )?(your )?"
_OWNER = rf"{_PLEASE}({_WHO}( s)? )?"
# Version 1 of a saved draw keeps no roles, and is read by these. They must never change.
_STRICT = {
    Role.GIVES_TO: r"gives ?to( ?\d+)?",
    Role.NOT_TO: r"not ?to( ?\d+)?",
    Role.WISHES: (
        r".*\b(wish ?lists?|wishes|gift (ideas?|suggestions?))\b.*|wish"
        r"|wunschliste|wunschzettel|wunsche|what (gifts? )?would you like( to (get|receive))?"
    ),
}
_PATTERNS = {
    Role.NAME: (
        rf"{_OWNER}(full ?|display ?|sortable |complete )?names?( please| here)?"
        rf"|{_OWNER}(first (name )?(and )?last name|last (name )?first( name)?|name (and )?surname)"
        rf"|{_OWNER}(full )?name (first (and )?last|last first|original name)|names? of {_WHO}s?"
        r"|(studentname|who are you|naam|namn|navn|nom|nombre|nome|noms|nombres|namen"
        r"|имя|фио|nom complet|nombre completo|nome completo|imie i nazwisko|vor und nachname"
        r"|nom et prenom|nombre y apellidos?|nome e cognome|ad soyad"
        r"|ονομα|名前|氏名|姓名|이름)"
    ),
    Role.PERSON: rf"{_WHO}s?( list)?|people|who|teilnehmer|teilnehmende|deelnemers?|participantes?",
    Role.FIRST: (
        rf"{_OWNER}(first ?name|given ?names?|forenames?)|first|fname|vorname|prenom|voornaam"
        "|imie|fornamn|fornavn|etunimi|jmeno|名"
    ),
    Role.LAST: (
        rf"{_OWNER}(last ?name|family ?name|surname)|last|lname|nachname|familienname"
        "|apellidos?( s)?|nom de famille|cognome|sobrenome|achternaam|nazwisko|efternamn|etternavn"
        "|efternavn|sukunimi|prijmeni|фамилия|姓"
    ),
    Role.EMAIL: (
        rf"{_OWNER}(work |school |primary )?(e ?)?mail( ?add?ress?e?)?( 1 value)?|courriel"
        "|correo( electronico)?|adresse (e ?mail|de courriel)|e post"
    ),
    Role.ID: (
        rf"((sis|user|sis user|sis login|login|org ?defined|{_WHO}) ?)?id( number)?"
        rf"|user ?name|login|{_WHO} (number|no)|sid|netid|matrikelnummer"
    ),
    Role.GROUP: "household|family|group|team",
    Role.APART: "spouse|partner",
    **_STRICT,
    Role.SUBMITTED: "timestamp|(start|completion) time|submitted( at| on)?|zeitstempel|horodateur",
    Role.OTHER: "department|section|phone( number)?|address|notes?|comments?|class|role|city",
}
_RULE_WORDS = re.compile(
    r"\b(exclu|avoid|never\b|not (draw|give|get|be)|cannot\b|spouse|partner|couple|household"
    r"|famil|group|grup|team|haushalt|gezin|rodzina)"
)


_SOMEBODY_ELSE = re.compile(
    r"\b(manager|supervisor|boss|lead(er)?|head|reports? to|parent|guardian|mother|father|m[ou]m"
    r"|dad|teacher|tutor|instructor|advis[eo]r|mentor|coach|ta|assistant|emergency|spouse|partner"
    r"|husband|wife|buddy|referrer|referred|invited|organi[sz]er|approver|owner|sponsor|cc|bcc"
    r"|chef|vorgesetzte\w*|eltern\w*|lehrer\w*|responsable|jefe|tuteur|padres?|ouders?)s?\b"
)


def words_of(heading: str) -> str:
    """Return a heading without its case, accents and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", unaccented(heading[:200])))


@lru_cache(maxsize=4096)
def role(heading: str) -> Role | None:
    """Return the role that a heading suggests."""
    return _matched(heading, _COMPILED)


def strict_role(heading: str) -> Role | None:
    """Return the role of permsmith's own headings, such as "Not to", which leave no doubt."""
    return _matched(heading, {kind: re.compile(pattern) for kind, pattern in _STRICT.items()})


def rule_column(heading: str) -> str:
    """Return the column that a rule is said to be from. "Not to 1" and "Not to 2" are one."""
    own = {Role.GIVES_TO: "Gives to", Role.NOT_TO: "Not to"}
    return own.get(strict_role(heading) or Role.OTHER, heading)


def is_somebody_elses(heading: str) -> bool:
    """Say whether a column is about another person, as "Manager's e-mail" is."""
    return bool(_SOMEBODY_ELSE.search(words_of(re.sub("(?<=[a-z])(?=[A-Z])", " ", heading))))


def suggests_a_rule(heading: str) -> bool:
    """Say whether a heading with no role of its own hints at groups or exclusions."""
    return role(heading) is None and bool(_RULE_WORDS.search(words_of(heading)))


def _matched(heading: str, patterns: dict[Role, re.Pattern[str]]) -> Role | None:
    if len(heading) > 200 or "@" in heading:
        return None
    # A closing remark in brackets, such as "(required)", may be ignored.
    for text in (heading, re.sub(r"\(.*\)\W*$", "", heading)):
        words = words_of(text)
        for kind, pattern in patterns.items():
            if pattern.fullmatch(words):
                return kind
    return None


_COMPILED = {kind: re.compile(unaccented(pattern)) for kind, pattern in _PATTERNS.items()}
