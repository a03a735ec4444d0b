"""What a column's heading says about its content."""

import enum
import re
from functools import lru_cache

from permsmith.roster.vocabulary import ANY_NAME, RESTRICTIONS, HeadingWords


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
    "|colleague|contact|friend|(team|family) member|volunteer|respondent|giver|reviewer|author)"
)
_PLEASE = r"((please )?(what is|what s|whats|enter|type|write|give|tell us) )?(your )?"
_OWNER = rf"{_PLEASE}({_WHO}( s)? )?"
_MAIL = (
    "((e ?)?mail(add?ress?e?|adres|id)?|gmail|courriel|mel|mejl|correo|correio|e ?post(adresse?)?"
    "|e? ?posta|poczta|sahkoposti(osoite)?|netfang|почта|почты|пошта|имейл|имэйл"
    "|メール(アドレス)?|eメール|(电子)?(邮箱|邮件)(地址)?|電子郵件|(電子|收件)?信箱|이메일|อีเมล|البريد.*)"
)
# Words that may stand beside one for e-mail, and do not make the address somebody else's.
_ADDRESS_WORD = (
    "(add?ress?(e|es)?|id|value|[0-9]|my|own|personal|private?|home|work|office|business|company"
    "|corporate|school|uni(versity)?|campus|college|institutional|primary|main|preferred|best"
    "|contact|user|secondary|alternat(iv)?e|other|deine|ihre|dienstliche|de|di|votre|ton|tu|su"
    "|personnel(le)?|professionnel(le)?|electroni(co|que|ca)|eletronico|elettronica|direccion"
    "|endereco|indirizzo|adresi|adresa|cim|электронная|электронной|эл|адрес|електронна|주소)"
)
_DRAW = "(give|gift|giving|draw|get|pick|have|buy|review|(be )?(match|pair)(ed)?)( (to|for|with))?"
_RECEIVER = "(recipient|receiver|giftee|match|pick|draw|person|assignment|gave to|had|drew)s?"
_NAME = HeadingWords(
    rf"{_OWNER}(full ?|display ?|sortable |complete )?names?( please| here)?"
    rf"|{_OWNER}(first (name )?(and )?last name|last (name )?first( name)?|name (and )?surname)"
    rf"|{_OWNER}(full )?name (first (and )?last|last first|original name)|names? of {_WHO}s?"
    rf"|{ANY_NAME.pattern}|(real ?|student)name|who are you|nom complet|nom(br)?e completo"
    r"|imie i nazwisko|vor und nachname|nom et prenom|nombre y apellidos?|nome e cognome|ad soyad"
)
_PERSON = HeadingWords(
    rf"{_WHO}s?( list)?|people|who|teilnehmer|teilnehmende|deelnemers?|participantes?|partecipanti"
    "|uczestnicy|osallistujat|delta[gk][ae]re|участники?|peserta|eleves?|alum?nos?|schuler"
)
_EMAIL = HeadingWords(rf"{_OWNER}({_ADDRESS_WORD} )*{_MAIL}( {_ADDRESS_WORD})*|adresse de courriel")
_WHO_BY_NAME = f"({_NAME.pattern}|{_PERSON.pattern})"
_NAME_AND_EMAIL = HeadingWords(
    f"{_WHO_BY_NAME} (and )?({_EMAIL.pattern})|({_EMAIL.pattern}) (and )?{_WHO_BY_NAME}"
)
_SOMEBODY_ELSE = HeadingWords(
    r"\b(manager|supervisor|boss|lead(er)?|head|reports? to|parent|guardian|mother|father|m[ou]m"
    r"|dad|teacher|tutor|instructor|advis[eo]r|mentor|coach|ta|assistant|emergency|spouse|partner"
    r"|husband|wife|buddy|referrer|referred|invited|organi[sz]er|approver|owner|sponsor|cc|bcc"
    r"|mgr|carer|recipient|receiver|giftee"
    r"|chef|vorgesetzte\w*|eltern\w*|lehrer\w*|responsable|jefe|tuteur|padres?|ouders?)s?\b"
)
_ASKS_FOR_ADDRESS = HeadingWords(
    rf"\byour ({_ADDRESS_WORD} )*{_MAIL}\b|\b{_MAIL}\b.* you\b"
    "|^(contact( (info|details))?|kontakt|add?ress?e?)$"
)
_ADVICE = HeadingWords(r"\b(required|optional|you|your|we|for|if)\b")
# Version 1 of a saved draw keeps no roles, and is read by these three. They must never change.
_STRICT = {
    Role.GIVES_TO: HeadingWords(r"gives ?to( ?\d+)?"),
    Role.NOT_TO: HeadingWords(r"not ?to( ?\d+)?"),
    Role.WISHES: HeadingWords(
        r".*\b(wish ?lists?|wishes|gift (ideas?|suggestions?))\b.*|wish"
        r"|wunschliste|wunschzettel|wunsche|what (gifts? )?would you like( to (get|receive))?"
    ),
}
_USUAL = {
    Role.NAME: _NAME,
    Role.PERSON: _PERSON,
    Role.FIRST: HeadingWords(
        rf"{_OWNER}(first ?name|given ?names?|forenames?)|first|fname|vorname|prenom|voornaam"
        "|imie|fornamn|fornavn|etunimi|jmeno|名"
    ),
    Role.LAST: HeadingWords(
        rf"{_OWNER}(last ?name|family ?name|surname)|last|lname|nachname|familienname"
        "|apellidos?( s)?|nom de famille|cognome|sobrenome|achternaam|nazwisko|efternamn|etternavn"
        "|efternavn|sukunimi|prijmeni|фамилия|姓"
    ),
    Role.EMAIL: _EMAIL,
    Role.ID: HeadingWords(
        rf"((sis|(\w+ )?user|sis login|login|org ?defined|{_WHO}) ?)?id( number)?"
        rf"|user ?name|login|{_WHO} (number|no)|sid|netid|matrikelnummer"
    ),
    Role.GROUP: HeadingWords(
        rf"{_OWNER}((project|lab|study|work|family|exclusion) )?"
        "(household|family|families|group|team|couple)s?( ?(name|id|number|no|nr|unit|code))?s?"
        "|haushalt|familie|gruppen?|gezin|huishouden|groep(en)?|famille|foyer|groupes?|equipe"
        "|familia|hogar|grupos?|equipo|famiglia|grupp[oi]|rodzina|grup[ay]|familj|hushall"
        "|семья|группа|команда"
    ),
    Role.APART: HeadingWords(
        rf"{_OWNER}(name of (your )?)?(spouse|partner|husband|wife|significant other)"
        r"( (or )?(spouse|partner|husband|wife|significant other))?( ?s)?( (name|e ?mail|id))?"
        "|married to|(keep )?apart( from)?|(ehe|lebens)?partner(in| in)?|conjointe?|pareja|conyuge"
    ),
    **_STRICT,
    Role.NOT_TO: HeadingWords(
        rf"{_STRICT[Role.NOT_TO].pattern}|{RESTRICTIONS.pattern}"
        r"|(exclu\w+( (list|names?|people|e ?mails?))?|avoid|never( to)?"
        rf"|(black|block) ?list|(cannot|can ?t|don ?t|never|(can|do|must|may|should) not) {_DRAW}"
        rf"|({_RECEIVER} )?(last|previous|prior) year( ?s)?( {_RECEIVER})?|previous {_RECEIVER}"
        r"|letztes jahr|vorjahr|vorig jaar)( ?\d+)?"
    ),
    Role.SUBMITTED: HeadingWords(
        "timestamp|(start|completion) time|submitted( at| on)?|zeitstempel|startzeit|horodateur"
        "|heure de debut|marca temporal|hora de inicio|tijdstempel|begintijd"
    ),
    Role.OTHER: HeadingWords(
        "department|section|phone( number)?|address|notes?|comments?|class|role|city"
    ),
}


@lru_cache(maxsize=4096)
def role(heading: str) -> Role | None:
    """Return the role that a heading suggests."""
    found = _matched(_USUAL, heading, _spaced(heading), heading.partition("[")[0])
    # One column may hold both, as in "Ada <ada@example.org>".
    has_both = not found and " " in heading and _EMAIL.occur_in(heading)
    return _matched({Role.NAME: _NAME_AND_EMAIL}, heading) if has_both else found


def strict_role(heading: str) -> Role | None:
    """Return the role of permsmith's own headings, such as "Not to", which leave no doubt."""
    return _matched(_STRICT, heading)


def rule_column(heading: str) -> str:
    """Return the column that a rule is said to be from. "Not to 1" and "Not to 2" are one."""
    own = {Role.GIVES_TO: "Gives to", Role.NOT_TO: "Not to"}
    return own.get(strict_role(heading) or Role.OTHER, heading)


def is_somebody_elses(heading: str) -> bool:
    """Say whether a column is about another person, as "Manager's e-mail" is."""
    return _SOMEBODY_ELSE.occur_in(_spaced(heading))


def is_own_address(heading: str) -> bool:
    """Say whether a heading asks for the person's own e-mail address."""
    # A remark in brackets may be "(required)", but also "(Godmother)".
    has_remark = heading.rstrip(" *:").endswith(")") and not _EMAIL.match(heading)
    is_plain = not has_remark or _ADVICE.occur_in(heading)
    is_asked = _ASKS_FOR_ADDRESS.occur_in(heading)
    is_own = is_asked or (role(heading) is Role.EMAIL and is_plain)
    return is_own and not is_somebody_elses(heading)


def _spaced(heading: str) -> str:
    """Turn "FirstName" into "First Name"."""
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", heading[:201])


def _matched(roles: dict[Role, HeadingWords], heading: str, *others: str) -> Role | None:
    if len(heading) > 200 or "@" in heading:
        return None
    # A closing remark in brackets, such as "(required)", may be ignored.
    spellings = dict.fromkeys((heading, *others, re.sub(r"\(.*\)\W*$", "", heading)))
    return next((kind for s in spellings for kind, words in roles.items() if words.match(s)), None)
