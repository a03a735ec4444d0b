"""Every word that the reader knows, in headings and in cells.

A word here only saves the organiser an option. What guards against a file in other words is a
doubt, and the summary, which shows what was understood and what was not.
"""

import re
from functools import cached_property

from permsmith._core.spelling import unaccented, words_in
from permsmith.roster.names import PLACEHOLDERS


class Words:
    """A regular expression that takes no notice of case and accents."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    def match(self, text: str) -> bool:
        """Say whether the whole text is one of the words."""
        return bool(self._compiled.fullmatch(self._plain(text)))

    def occur_in(self, text: str) -> bool:
        """Say whether one of the words is anywhere in the text."""
        return bool(self._compiled.search(self._plain(text)))

    def _plain(self, text: str) -> str:
        return unaccented(text)

    @cached_property  # Compiling them all takes as long as a small draw.
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(unaccented(self.pattern))


class HeadingWords(Words):
    """In a heading, punctuation does not count either."""

    def _plain(self, text: str) -> str:
        return " ".join(words_in(text[:200]))


# Headings that give a column its role.

_WHO = (
    "(student|participant|person|member|employee|attendee|guest|player|learner|pupil|staff"
    "|colleague|contact|friend|team member|family member|volunteer|respondent"
    "|giver|reviewer|author)"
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
# Version 1 of a saved draw keeps no roles, and is read by these three. They must never change.
OWN_GIVES_TO = HeadingWords(r"gives ?to( ?\d+)?")
OWN_NOT_TO = HeadingWords(r"not ?to( ?\d+)?")
WISHES = HeadingWords(
    r".*\b(wish ?lists?|wishes|gift (ideas?|suggestions?))\b.*|wish"
    r"|wunschliste|wunschzettel|wunsche|what (gifts? )?would you like( to (get|receive))?"
)
NAME = HeadingWords(
    rf"{_OWNER}(full ?|display ?|sortable |complete )?names?( please| here)?"
    r"|real ?name"
    rf"|{_OWNER}(first (name )?(and )?last name|last (name )?first( name)?|name (and )?surname)"
    rf"|{_OWNER}(full )?name (first (and )?last|last first|original name)|names? of {_WHO}s?"
    r"|(studentname|who are you|naam|namn|navn|nom|nombre|nome|noms|nombres|namen"
    r"|имя|фио|nom complet|nombre completo|nome completo|imie i nazwisko|vor und nachname"
    r"|nom et prenom|nombre y apellidos?|nome e cognome|ad soyad"
    r"|nama|الاسم|שם|ονομα|名前|氏名|姓名|이름|nimi|nimet|nev|nume|isim|ime|meno|ho (va )?ten)"
)
PERSON = HeadingWords(
    rf"{_WHO}s?( list)?|people|who|teilnehmer|teilnehmende|deelnemers?|participantes?|partecipanti"
    "|uczestnicy|osallistujat|delta[gk][ae]re|участники?|peserta|eleves?|alum?nos?|schuler"
)
FIRST = HeadingWords(
    rf"{_OWNER}(first ?name|given ?names?|forenames?)|first|fname|vorname|prenom|voornaam"
    "|imie|fornamn|fornavn|etunimi|jmeno|名"
)
LAST = HeadingWords(
    rf"{_OWNER}(last ?name|family ?name|surname)|last|lname|nachname|familienname"
    "|apellidos?( s)?|nom de famille|cognome|sobrenome|achternaam|nazwisko|efternamn|etternavn"
    "|efternavn|sukunimi|prijmeni|фамилия|姓"
)
EMAIL = HeadingWords(rf"{_OWNER}({_ADDRESS_WORD} )*{_MAIL}( {_ADDRESS_WORD})*|adresse de courriel")
_WHO_BY_NAME = f"({NAME.pattern}|{PERSON.pattern})"
NAME_AND_EMAIL = HeadingWords(
    f"{_WHO_BY_NAME} (and )?({EMAIL.pattern})|({EMAIL.pattern}) (and )?{_WHO_BY_NAME}"
)
ID = HeadingWords(
    rf"((sis|user|sis user|sis login|login|org ?defined|{_WHO}) ?)?id( number)?"
    rf"|user ?name|login|{_WHO} (number|no)|sid|netid|matrikelnummer"
)
GROUP = HeadingWords(
    rf"{_OWNER}((project|lab|study|work|family|exclusion) )?"
    "(household|family|families|group|team|couple)s?( ?(name|id|number|no|nr|unit|code))?s?"
    "|haushalt|familie|gruppen?|gezin|huishouden|groep(en)?|famille|foyer|groupes?|equipe"
    "|familia|hogar|grupos?|equipo|famiglia|grupp[oi]|rodzina|grup[ay]|familj|hushall"
    "|семья|группа|команда"
)
APART = HeadingWords(
    rf"{_OWNER}(name of (your )?)?(spouse|partner|husband|wife|significant other)"
    r"( (or )?(spouse|partner|husband|wife|significant other))?( ?s)?( (name|e ?mail|id))?"
    "|married to|(keep )?apart( from)?|(ehe|lebens)?partner(in| in)?|conjointe?|pareja|conyuge"
)
RESTRICTIONS = HeadingWords(r"(restri|ausschl|uitslu|esclus|wyklucz|исключ|forbid)\w*")
NOT_TO = HeadingWords(
    rf"{OWN_NOT_TO.pattern}|{RESTRICTIONS.pattern}"
    r"|(exclu\w+( (list|names?|people|e ?mails?))?|avoid|never( to)?"
    rf"|(black|block) ?list|(cannot|can ?t|don ?t|never|(can|do|must|may|should) not) {_DRAW}"
    rf"|({_RECEIVER} )?(last|previous|prior) year( ?s)?( {_RECEIVER})?|previous {_RECEIVER}"
    r"|letztes jahr|vorjahr|vorig jaar)( ?\d+)?"
)
SUBMITTED = HeadingWords(
    "timestamp|(start|completion) time|submitted( at| on)?|zeitstempel|startzeit|horodateur"
    "|heure de debut|marca temporal|hora de inicio|tijdstempel|begintijd"
)
OTHER = HeadingWords("department|section|phone( number)?|address|notes?|comments?|class|role|city")
GIVER = HeadingWords(
    "(giver|((received|got|gets|gift) )*from|(drawn|picked|reviewed) by|(secret )?santa|reviewer"
    r"|sender|gifter|von|van|schenker(in)?|wichtel|gever|donneur)s?( name)?( ?\d+)?"
)
RECEIVER = HeadingWords(
    r"(receiver|recipient|to|(gives|giving|gave) to|reviewee|reviews|author|giftee"
    r"|an|fur|voor|beschenkter?|empfanger(in)?|ontvanger|destinataire)s?( name)?( ?\d+)?"
)

# Words in a heading that say something about its column.

GIVES_TO_THE_ROW = HeadingWords(r". (from|by|von|van|de|par|por|da|od|fran|fra|av|от)$")
ANY_NAME = HeadingWords(r"\b(names?|naam|namn|navn|noms?|nombres?|nome|nama|имя)\b")
FIRST_PART = HeadingWords(r"\b(first|given) ?name|^\w+ first( middle)?$")
LAST_PART = HeadingWords(r"\b(last|family|sur) ?name|^\w+ last$")
HINT_OF_A_RULE = HeadingWords(
    r"\b(exclu|avoid|never\b|not (draw|give|get|be)|cannot\b|spouse|partner|couple|household"
    r"|famil|group|grup|team|wife|husband|conflict|restri|haushalt|gezin|rodzina)"
)
TAKING_PART = HeadingWords(
    r"\b(tak(e|es|ing) part|particip|join|attend|rsvp|opt(ed)? in|(you|me) in\b|in$|play|coming"
    r"|active|includ|confirm|sign(ed)? up|enroll?ed|secret santa|mitmach|teiln|dabei|doet mee"
    r"|macht mit|nimmt teil|deelna|delta[gr]|partecip|udzia|участ)"
)
NOT_TAKING_PART = HeadingWords(
    r"\b(out\b|exclu|skip\b|absent|inactive|not (taking|playing|particip)|withdr|drop|terminat"
    r"|leav(e|ing)|left\b|exit|cancel|delet|deactiv|suspend)"
)
STATUS = HeadingWords(r"status|statut|estado|stato\b|статус|\benrol|rsvp")
SEVERAL_PEOPLE = HeadingWords(
    r"\b(members|people|names|participants|guests|adults|child(ren)?|kids?|plus one)\b"
    r"|\b(name|member|person|participant|guest|adult|student) ?\d"
)
SOMEBODY_ELSE = HeadingWords(
    r"\b(manager|supervisor|boss|lead(er)?|head|reports? to|parent|guardian|mother|father|m[ou]m"
    r"|dad|teacher|tutor|instructor|advis[eo]r|mentor|coach|ta|assistant|emergency|spouse|partner"
    r"|husband|wife|buddy|referrer|referred|invited|organi[sz]er|approver|owner|sponsor|cc|bcc"
    r"|mgr|carer|recipient|receiver|giftee"
    r"|chef|vorgesetzte\w*|eltern\w*|lehrer\w*|responsable|jefe|tuteur|padres?|ouders?)s?\b"
)
ASKS_FOR_ADDRESS = HeadingWords(
    rf"\byour ({_ADDRESS_WORD} )*{_MAIL}\b|\b{_MAIL}\b.* you\b"
    "|^(contact( (info|details))?|kontakt|add?ress?e?)$"
)
ADVICE = HeadingWords(r"\b(required|optional|you|your|we|for|if)\b")
# What lists often say about a person, with no bearing on a draw. "Austin" and "June" are no people.
TASTE_OR_COUNT = HeadingWords(
    r"\b(diet|allerg|veg(an|etari)|gluten|alcohol|favou?rite|hobb)|^(years|how many|number of)\b"
)
FACT = HeadingWords(
    r"\b(birth|ship|marital|emergency)"
    r"|\b(city|town|country|location|office|site|street|(postal|home|mailing) address|month|dob|age"
    r"|gender|sex|pronoun|title|(middle|nick|preferred|display) ?name|phone|size|remote"
    r"|manager|supervisor|boss|reports? to|teacher|tutor|advis[eo]r|parent|guardian"
    r"|dep(artmen)?t|division|company|major|program(me)?|course|grade|level|score|quiz"
    r"|admin|owner|2fa|sso|verified|newsletter)s?( (name|e ?mail|id|\d+))?$|^(year|period)$"
)
HOUSEHOLD = HeadingWords("house|famil|haushalt|gezin|foyer|hogar")
SEVERAL_GROUPS = HeadingWords(r"(groups|teams|gruppen|groupes|grupos|groepen)\b")
COURSE_SITE = HeadingWords("sis (login|user) id")

# Words in cells and lines.

NOBODY = PLACEHOLDERS | {"nobody", "no one", "noone", "no", "nope", "na", "nil", "single"}
NOBODY |= {"keine", "keiner", "niemand", "nein", "geen", "aucun", "personne", "nadie", "ninguno"}
NO_GROUP = Words(
    r"unassigned|ungrouped|tb[ad]|no (team|household|family)|\(none\)|n\.a\.|single|alone"
    r"|keine?r?|geen|aucune?|ningun[oa]"
)
AND = Words(" (and|&|und|et|y) ")
MORE_THAN_A_NAME = Words(r"\w\s+(and|und|et|och)\s+\w|\w\s*[&+/;|:=@]\s*\w|^[\[{<]|([^ ]+ ){6}")
BETWEEN_NAMES = r"\s+(?:and|or|und|et)\s+|\s*[&/+]\s*"
YES = Words(
    r"(yes|true|wahr|vrai|ja|oui|si|sim|tak|ano|kylla|igen|evet|да)\b.*|[yjtx1✓✔✅☑是]|はい"
)
NO = Words(
    r"(no|nope|false|falsch|faux|nein|non?|ne[eijm]?|nie|nao|ei|hayır|нет)\s?([,.!(-].*)?"
    r"|(no thank|not (this|sure|me)|maybe|out\b).*|[nf0✗❌否]|いいえ"
)
YES_OR_NO = Words("yes|no|true|false|x")
IN = Words("active|enrolled|confirmed|accepted|registered|going|attending|student|participant|both")
ALSO_IN = Words(r"member|admin|(primary )?owner|(full|part)[- ]?time|organi[sz]er")
_COMING = r"(tak\w+ part|particip|play|come\b|coming|attend|join|this year|teil|komm|dabei|vien)"
GONE = Words(
    r"\b(withdr[ae]wn?|dropped|declined|cancell?ed|inactive|deactivated|terminated|left the"
    rf"|(sit|opt)\w* out)\b|(\bnot?|n't|\bnicht|\bne|\bnon|\bnao) (be )?{_COMING}"
    rf"|\b{_COMING}\w* (nicht|pas)\b"
)
STRUCK_OUT = Words(rf"{GONE.pattern}|\((maybe|out|no|\?)\)|^~.*~$|[✗❌]|\?$|^#[a-z]")
DITTO = Words(r"\"+|''|,,|[〃↑^„]+|ditto|dito|idem|same|(same |see |as )+above|s\. ?o\.")
AROUND_A_SURNAME = Words("the|family|household|familie|famille|familia|s")
NAME_SUFFIX = Words(r"(jr|sr|i{2,3}|iv|ph\.?d|m\.?d|esq)\.?")
TYPED_RULE = Words(
    r"\s[!=~]\s?\w|->|→|\w.*\b(not|never|except|can'?t|cannot|married|spouse|partner)\b"
)
TOTAL = Words(
    "((grand |sub)?totals?|(overall )?average|points possible|summe|gesamt|tota(le|al)|итого):*"
)
TEST_STUDENT = Words("student, test|test student")
GRADEBOOK_SETTING = Words("manual posting|muted")
REMARK = Words(
    r"^(#(\s|$|#)|//|```|[-=_*]{3,}$)|:$|: "
    r"|\b(secret santa|gift exchange|peer review|(class|name|guest) list|list of"
    r"|roster|participants)\b"
)
MAIL_FIELD = "(?:to|b?cc|from|an|à|para|aan)"
RULES_SECTION = r"(?:exclu\w+|rules|constraints|keep apart)"
BACKWARDS = Words(r"<-+$|←|\b(from|by|von|van)\b")
