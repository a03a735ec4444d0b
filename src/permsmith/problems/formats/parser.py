"""From a format's text to its items. Nothing in the text is ever run as code."""

import difflib
import re
import string
from collections.abc import Callable, Collection, Mapping
from decimal import Decimal
from typing import Any, NoReturn

from permsmith._core.errors import InvalidInput, quoted
from permsmith.problems.formats import FAMILIES, MAX_VALUE
from permsmith.problems.formats.blocks import NUMBER, SHARE, Block, Choice, Columns, Repeat
from permsmith.problems.formats.expressions import Expression, combined, constant, variable
from permsmith.problems.formats.graphs import Graph
from permsmith.problems.formats.item import Bounds, Item
from permsmith.problems.formats.shapes import Value
from permsmith.problems.formats.values import Array, Integer, Member, String, Sum, Word

MAX_LENGTH = 4000
_MAX_DEPTH = 20  # Brackets inside each other.
_SHOWN = 40  # Characters on each side of a mistake.
_KINDS = ("array", "string", "tree", "graph", *FAMILIES)
_NAME = r"\b[A-Za-z_][A-Za-z_0-9]*"
_NUMBER = r"[0-9]+(\.[0-9]+)?[eE][0-9]{1,2}|[0-9]+"
_LINE_END = r"[;\n]"
_REPETITION = r"\*\s*((distinct|sorted)\b[\s,]*)*\{"
_ITEM = 'an item such as n=1..100, "word", array(n, 1..9), permutations(n) or n * { ... }'


def parse(text: str, sums: Mapping[str, int]) -> tuple[Block, list[Sum]]:
    """Return a format's items and its bounded sums, given the bound of each expression."""
    if len(text) > MAX_LENGTH:
        raise InvalidInput(f"the format is too long; the limit is {MAX_LENGTH:,} characters")
    parser = _Parser(text, "the format", re.findall(_NAME, " ".join(sums)))
    block = parser.block(r"\Z")
    if all(item.is_hidden for item in block.items):
        raise InvalidInput("the format prints nothing; a name in round brackets is hidden")
    return block, [parser.bounded_sum(*pair) for pair in sums.items()]


def parse_sum(text: str) -> tuple[str, int]:
    """Return the expression of one --sum, and its bound."""
    name, sign, most = text.partition("=")
    if not sign:
        raise InvalidInput(f"--sum has {quoted(text)}; expected NAME=MOST, as in n=2e5 or n*m=2e5")
    parser = _Parser(most[:MAX_LENGTH], f"--sum {name.strip()}", ())
    return name.strip(), parser.whole_expression({}).lowest


class _Parser:
    def __init__(self, text: str, source: str, summed: Collection[str]) -> None:
        self._text, self._source, self._summed = text, source, summed
        self._at = self._depth = 0
        self._known: dict[str, Expression] = {}
        self._scopes: dict[Integer, dict[str, Expression]] = {}  # The names that each one sees.

    def block(self, end: str) -> Block:
        """Read up to the end, which is not taken."""
        outer = dict(self._known)
        lines: list[list[Item[Any]]] = []
        while True:
            while self._take(_LINE_END):
                pass
            if lines and self._sees(end):
                self._known = outer
                _assign_roles([item for line in lines for item in line], self._summed)
                return Block(lines)
            if lines and self._sees(r"\Z"):
                self._expected("'}'")
            lines.append(self._line())

    def bounded_sum(self, text: str, most: int) -> Sum:
        names = set(re.findall(_NAME, text)) - {"min", "max"}
        terms = [item for item in self._scopes if item.name in names]
        scope = self._scopes[terms[-1]] if terms else {}
        if not 0 < len(terms) == len(names & set(scope)) == len(names) or any(
            item.bounds.low.lowest < 0 for item in terms
        ):
            raise InvalidInput(
                f"--sum names {quoted(text)}; it needs names that the format defines just once, "
                "that are known in one place, and that are never below 0"
            )
        expression = _Parser(text, "--sum", ()).whole_expression({n: scope[n] for n in names})
        bound = Sum(SHARE + text, expression, most, {i.name: scope[i.name].lowest for i in terms})
        for item in self._scopes:
            item.sums += [bound] * (item in terms)
            if any(terms[-1] in counted.walk() for counted in item.counted):
                item.divides.append(bound)
        return bound

    def whole_expression(self, known: dict[str, Expression]) -> Expression:
        self._known = known
        value = self.expression()
        self.expect(r"\Z", "nothing more")
        return value

    def _line(self) -> list[Item[Any]]:
        items = [self._item()]
        while not self._sees(rf"{_LINE_END}|[|}}]|\Z"):
            start = self._at
            items.append(self._item())
            shown = [item for item in items if not item.is_hidden]
            if shown[1:] and any(item.has_own_lines for item in shown):
                self._fail("a graph or a repetition has lines of its own; put ';' here", start)
        return items

    def _item(self) -> Item[Any]:
        if self._take(rf"\((?=[ \t]*{_NAME}[ \t]*=)"):
            item: Item[Any] = self._integer(is_hidden=True)
            self.expect(r"\)", "')'")
            return item
        if self._sees(rf"{_NAME}[ \t]*="):
            return self._integer(is_hidden=False)
        if self._sees('"'):
            word = self.expect(r'"(?! *")[^"\x00-\x1f\ud800-\udfff]+"', 'a word, as in "add"')
            return Word(word[1:-1])
        if self._take(r"\{"):
            return Choice(self._alternatives())
        start, call = self._at, self._sees(r"[A-Za-z_][\w-]*(?=[ \t]*\()")
        if call in _KINDS:
            self._take(r"[\w-]+[ \t]*\(")
            item = self._call(call)
            self.expect(r"\)", "')'")
            return item
        if call and call not in ("min", "max") and call.split("-")[0] not in self._known:
            kinds = difflib.get_close_matches(call.lower(), _KINDS, 1) or _KINDS
            self._fail(f"there is no item {quoted(call)}; write {' or '.join(kinds)}", start)
        if not self._sees(r'[^;\n{}|="]*(\{|\*[\sa-z,]*\{)'):
            self._expected(_ITEM)
        return self._repetition()

    def _repetition(self) -> Repeat:
        length, outer = self.expression(), dict(self._known)
        start, opening = self._at, self.expect(_REPETITION, "'* {'")
        self._known[NUMBER] = variable(NUMBER, 1, max(1, length.highest))
        blocks = self._alternatives()
        self._known = outer
        body = Block([[Choice(blocks, is_alone=True)]]) if blocks[1:] else blocks[0]
        if "sorted" in opening and NUMBER in body.names:
            self._fail("sorting moves the repetitions, so they cannot use #", start)
        plain = [item for item in body.integers if not item.is_size and not item.is_hidden]
        kind = Columns if plain == body.items else Repeat
        return kind(length, body, "distinct" in opening, "sorted" in opening)

    def _alternatives(self) -> list[Block]:
        blocks: list[Block] = []
        while not blocks or self.expect(r"[|}]", "'}'") == "|":
            blocks.append(self._nested(lambda: self.block(r"[|}]")))
        return blocks

    def _integer(self, *, is_hidden: bool) -> Integer:
        start, name = self._at, self.expect(_NAME, "a name")
        if name in self._known or name in ("min", "max"):
            self._fail(f"the name {name} is already in use; choose another", start)
        self._take("=")
        item = Integer(name, bounds := self._bounds(may_be_one_value=True), is_hidden)
        self._known[name] = variable(name, bounds.low.lowest, bounds.high.highest)
        self._scopes[item] = dict(self._known)
        return item

    def _call(self, kind: str) -> Item[Any]:
        start, length = self._here(), self.expression()
        if length.highest < 0:
            self._fail("this length is below 0; it must be 0 or more", start)
        if kind == "string":
            self.expect(",", "',' and then the letters, as in string(n, abc)")
            return String(length, self._letters())
        if kind == "array":
            self.expect(",", "',' and then a range, as in array(n, 1..9)")
            bounds, options = self._bounds(), self._options("distinct", "sorted")
            return Array(length, bounds, "distinct" in options, "sorted" in options)
        if kind in ("tree", "graph"):
            return self._computed(start, lambda: self._graph(length, is_tree=kind == "tree"))
        options = self._options("from=", "blank=")
        first, blank = options.get("from", 1), options.get("blank")
        if blank is not None and first <= blank < first + length.highest:
            self._fail(f"blank={blank} is also an entry; choose a value such as {first - 1}", start)
        return Member(kind, length, first, blank)

    def _graph(self, vertices: Expression, *, is_tree: bool) -> Graph:
        if is_tree:
            edges, traits = combined("-", vertices, constant(1)), {"connected", "acyclic"}
            options = self._options("from=", "weights=")
        else:
            self.expect(",", "',' and then the number of edges, as in graph(n, m)")
            edges, traits = self.expression(), {"connected", "directed", "acyclic"}
            options = self._options(*sorted(traits), "from=", "weights=")
            traits &= set(options)
        return Graph(vertices, edges, traits, options.get("from", 1), options.get("weights"))

    def _options(self, *allowed: str) -> dict[str, Any]:
        options: dict[str, Any] = {}
        pattern = "|".join(word.replace("=", r"[ \t]*=") for word in allowed)
        while self._take(","):
            word = self.expect(pattern, " or ".join(map(repr, allowed)))
            if word.startswith("weights"):
                options["weights"] = self._bounds()
                continue
            start, value = self._at, self._value() if word.endswith("=") else constant(1)
            if value.names:
                self._fail("this must be a number, without names", start)
            options[word.rstrip("= \t")] = value.lowest
        return options

    def _letters(self) -> bytes:
        # The bracket that ends the item is the one before a gap, so brackets can be letters too.
        word = self.expect(
            r"[!-~]+?(?=[ \t]*\)(\s|[;|}]|\Z))", "letters such as abc or a-z, then ')'"
        )
        word = re.sub(r"""^(["'])(.+)\1$""", r"\2", word)
        for run in (string.ascii_lowercase, string.ascii_uppercase, string.digits):
            for span in re.finditer(rf"([{run}])(?:-|\.\.)([{run}])", word):
                letters = run[run.index(span[1]) : run.index(span[2]) + 1]
                word = word.replace(span[0], letters or span[0])
        return bytes(dict.fromkeys(word.encode()))

    def _bounds(self, *, may_be_one_value: bool = False) -> Bounds:
        start, low = self._here(), self._value()
        if may_be_one_value and not self._sees(r"\."):
            return Bounds(low, low)
        self.expect(r"\.\.", "'..' and then the highest value, as in 1..100 or 5..5")
        high = self._value()
        if low.lowest > high.highest:
            self._fail("this range is empty; write the lowest value first", start)
        return Bounds(low, high)

    def _value(self) -> Expression:
        start, value = self._here(), self.expression()
        if max(-value.lowest, value.highest) > MAX_VALUE:
            self._fail("this value may be too large; keep it between -4e18 and 4e18", start)
        return value

    def expression(self) -> Expression:
        return self._chain(r"[+-]", lambda: self._chain(rf"(?!{_REPETITION})[*/]", self._signed))

    def _chain(self, signs: str, operand: Callable[[], Expression]) -> Expression:
        value = operand()
        while sign := self._take(signs):
            value = self._combined(sign, value, operand)
        return value

    def _signed(self) -> Expression:
        if self._take("-"):
            return self._combined("-", constant(0), self._signed)
        base = self._operand()
        return self._combined("^", base, self._signed) if self._take(r"\^") else base

    def _operand(self) -> Expression:
        if self._take(r"\("):
            value = self._nested(self.expression)
            self.expect(r"\)", "')'")
            return value
        start = self._at
        if sign := self._take(r"(min|max)(?=[ \t]*\()"):
            self._take(r"\(")
            value = self._nested(self.expression)
            self.expect(",", "',' and a second value")
            value = self._combined(sign, value, self.expression)
            while self._take(","):
                value = self._combined(sign, value, self.expression)
            self.expect(r"\)", "')'")
            return value
        if name := self._take(f"{_NAME}|{NUMBER}"):
            if name == NUMBER and name not in self._known:
                self._fail("# is the number of a repetition, so use it inside N * { ... }", start)
            if name not in self._known:
                self._fail(f"{quoted(name)} has no value here; put NAME=LOW..HIGH before it", start)
            return self._known[name]
        number = Decimal(self.expect(_NUMBER, "a number or a name"))
        if re.match(r"[\w(]|\.[0-9]", self._text[self._at :]) or number != int(number):
            self._fail("this is no integer; write one as in 200000, 2e5, 2*10^5 or 2*n", start)
        return self._computed(start, lambda: constant(int(number)))

    def _combined(self, sign: str, left: Expression, right: Callable[[], Expression]) -> Expression:
        return self._computed(self._at - 1, lambda: combined(sign, left, self._nested(right)))

    def _computed(self, start: int, part: Callable[[], Value]) -> Value:
        try:
            return part()
        except ArithmeticError as error:
            self._fail(str(error), start)

    def _nested(self, part: Callable[[], Value]) -> Value:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            self._fail(f"the brackets are too deep; use at most {_MAX_DEPTH} levels", self._at - 1)
        result = part()
        self._depth -= 1
        return result

    def _here(self) -> int:
        """Skip blanks, and return the place after them."""
        while self._text[self._at : self._at + 1] in (" ", "\t", "\r", "\xa0"):
            self._at += 1
        return self._at

    def _sees(self, pattern: str) -> str | None:
        """Return what matches next, with a stand-in if that is the end."""
        found = re.compile(pattern).match(self._text, self._here())
        return found and (found[0] or "\0" * (self._at == len(self._text)))

    def _take(self, pattern: str) -> str | None:
        if found := self._sees(pattern):
            self._at = min(self._at + len(found), len(self._text))
        return found

    def expect(self, pattern: str, meaning: str) -> str:
        return self._take(pattern) or self._expected(meaning)

    def _expected(self, meaning: str) -> NoReturn:
        word = re.match(r"\w+|.|", self._text[self._at :])
        found = quoted(word[0]) if word and word[0] else "the end of the line"
        self._fail(f"expected {meaning}, but found {found}", self._at)

    def _fail(self, message: str, at: int) -> NoReturn:
        before, after = self._text[:at].rpartition("\n")[2], self._text[at:].partition("\n")[0]
        line = f"line {self._text.count(chr(10), 0, at) + 1}, " if "\n" in self._text else ""
        shown = "".join(c if c.isprintable() else " " for c in before[-_SHOWN:] + after[:_SHOWN])
        raise InvalidInput(
            f"in {self._source}, {line}column {len(before) + 1}: {message}\n"
            f"  {shown}\n  {'^':>{len(before[-_SHOWN:]) + 1}}"
        )


def _assign_roles(items: list[Item[Any]], summed: Collection[str]) -> None:
    """Find a block's sizes: n, the names that have a sum, and those on which a length depends."""
    for place, item in enumerate(items):
        if isinstance(item, Graph):
            item.steer([other for other in items[:place] if isinstance(other, Integer)])
    for place, item in reversed(list(enumerate(items))):
        if not isinstance(item, Integer):
            continue
        later = (inner for other in items[place + 1 :] for inner in other.walk())
        users = [user for user in later if item.name in user.names and not isinstance(user, Block)]
        measured = [user for user in users if any(item.name in n.names for n in user.lengths)]
        item.counted = [
            user
            for user in measured
            if isinstance(user, Repeat | Graph) and item.name in user.length.names
        ]
        is_named = item.name == "n" or item.name in summed
        item.counts_cases = (
            not is_named and users == item.counted != [] and all(map(_has_cases, users))
        )
        if is_named or measured or any(isinstance(u, Integer) and u.is_size for u in users):
            item.is_size, item.shapes = not item.counts_cases, ()
            if users:
                item.ways = max([Item.ways, *(user.ways for user in users)], key=len)


def _has_cases(item: Item[Any]) -> bool:
    """Unlike queries, cases have sizes of their own."""
    return isinstance(item, Repeat) and any(inner.is_size for inner in item.body.integers)
