"""The words that the reader knows in headings and cells, beside those that give a role.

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


# Words in a heading that say something about its column.

RESTRICTIONS = HeadingWords(r"(restri|ausschl|uitslu|esclus|wyklucz|исключ|forbid)\w*")
GIVER = HeadingWords(
    "(giver|((received|got|gets|gift) )*from|(drawn|picked|reviewed) by|(secret )?santa|reviewer"
    r"|sender|gifter|von|van|schenker(in)?|wichtel|gever|donneur)s?( name)?( ?\d+)?"
)
RECEIVER = HeadingWords(
    r"(receiver|recipient|to|(gives|giving|gave) to|reviewee|reviews|author|giftee"
    r"|an|fur|voor|beschenkter?|empfanger(in)?|ontvanger|destinataire)s?( name)?( ?\d+)?"
)
GIVES_TO_THE_ROW = HeadingWords(r". (from|by|par|por|od|от)$|(bekommt|beschenkt) von$|^rec\w+ de$")
ANY_NAME = HeadingWords(
    r"\b(name[ns]?|naam|namn|navn|noms?|nombres?|nome|nama|nume|isim|имя"
    r"|фио|ho (va )?ten|الاسم|שם|ονομα|名前|氏名|姓名|이름)\b"
)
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
# What lists often say about a person, with no bearing on a draw. "Austin" and "June" are no people.
TASTE_OR_COUNT = HeadingWords(r"\b(diet|allerg|favou?rite.* team)|^(how many|years (with|in|at) )")
FACT = HeadingWords(
    r"\b(birth|veg(an|etari)|gluten|alcohol|favou?rite|hobb|ship|marital|emergency)"
    r"|\b(city|town|country|location|office|site|street|(postal|home|mailing) address|month|dob|age"
    r"|gender|sex|pronoun|title|(middle|nick|preferred|display) ?name|phone|size|remote"
    r"|manager|supervisor|boss|reports? to|teacher|tutor|advis[eo]r|parent|guardian|captain|leader"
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
ALSO_IN = Words(r"member|admin|(primary )?owner|(full|part).?time|organi[sz]er|.*lead(er)?")
_COMING = r"(tak\w+ part|particip|play|come\b|coming|attend|join|this year|teil|komm|dabei|vien)"
GONE = Words(
    r"\b(withdr[ae]wn?|dropped|declined|cancell?ed|inactive|deactivated|terminated|left the"
    rf"|(sit|opt)\w* out)\b|(\bnot?|n't|\bnicht|\bne|\bnon|\bnao) (be )?{_COMING}"
    rf"|\b{_COMING}\w* (nicht|pas)\b"
)
STRUCK_OUT = Words(rf"{GONE.pattern}|\((maybe|out|no|\?)\)|^~.*~$|[✗❌]|\?$|^#[a-z]")
DITTO = Words(r"\"+|''|,,|[〃↑^„]+|ditto|dito|idem|same|(same |see |as )+above|s\. ?o\.")
AROUND_A_SURNAME = Words("the|family|household|familie|famille|familia|s")
NAME_SUFFIX = Words(r"(jr|sr|[a-z]|i{2,3}|iv|ph\.?d|m\.?d|esq)\.?")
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
