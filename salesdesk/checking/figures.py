"""Which new figures and days follow from a sentence. It works back from the result, not from how that was found."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from itertools import combinations, islice, product

from salesdesk.grammar.amounts import find_amounts
from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.figures import find_figures
from salesdesk.grammar.folding import fold
from salesdesk.grammar.quantities import find_quantities
from salesdesk.grammar.shifts import find_shifts, shifted
from salesdesk.records.values import AmountMention, QuantityMention

Move = tuple[Decimal, Decimal]  # from, to
Edits = Sequence[tuple[str, str]]  # texts before and after

_MOST_MOVES, _FEW_MOVES = 200, 12
_SCALES = tuple(Decimal(10) ** power for power in (0, 3, 4, 6))  # of a table in thousands, 万 or millions
_MOST_DIGITS = 20
_COINS = (Decimal(1), Decimal("0.01"))
_COARSEST = Decimal("0.01")  # no rounding moves a figure by more than this share
_WITH_TAX = tuple(1 + Decimal(rate) / 100 for rate in (0, 5, 8, 9, 10, 13, 15, 19, 20, 21, 22, 23))


def figures_in(text: str) -> list[Decimal]:
    """Amounts, counts and bare numbers, in their order."""
    return [value for value, _ in _spelled_figures(text)]


def founded_figures(
    sentence: str, *, standing: Sequence[Decimal], quoted: Sequence[Decimal], edits: Edits
) -> set[Decimal]:
    """The sentence's own, what it makes of those that stand, and each tax or total in the edits that moves with one."""
    said = figures_in(sentence)
    shares = [each.value / 100 for each in find_quantities(sentence) if each.unit == "%"]
    known = _meant(sentence, standing)
    founded = {*said, *standing, *quoted, *(new for _, new in known)}
    founded |= {each for base in standing for each in _stepped(base, said, shares)}
    restated = {figure * rate / months for figure in standing for rate in _WITH_TAX for months in (1, 12)}

    def is_given(old: Decimal, new: Decimal) -> bool:
        """In any scale: it is founded, a step that the sentence gives, or what stands with tax or for a month."""
        given = [*founded, *(each for scale in _SCALES for each in _stepped(old * scale, said, shares))]
        scaled = [new * scale for scale in _SCALES]
        if any(_is_near(each, (old, new)) or each in scaled for each in given):
            return True
        return any(abs(each - shown) < 1 for each, shown in product(restated, scaled))

    moves = {(old, new) for old, new, _ in islice(_moves(edits), _MOST_MOVES)}
    known |= {move for move in moves if is_given(*move)}
    while following := _following(moves - known, known):
        known |= following
    founded |= {new for _, new in known}
    # The record's amount may be what is pointed at less its tax.
    moved = [base * new / old for base, (old, new) in product(standing, known) if old]
    return founded | {rounded for each in moved for rounded in _in_coins(each)}


def respelled(edits: Edits, founded: set[Decimal]) -> list[str]:
    """Each founded figure that has taken another's place, as it is written there: with its unit, or as 42.000,00."""
    return [words for _, new, words in _moves(edits) if new in founded]


def founded_days(sentence: str, standing: Iterable[date], *, today: date, zone: str) -> set[date]:
    """A day that stands, moved as the sentence says, or to a day that it names without a year."""
    shifts, named = find_shifts(sentence, with_extensions=True), find_dates(sentence, today=today, zone=zone)
    yearless = [each.value for each in named if str(each.value.year) not in fold(each.text).text]
    days = set()
    for old in {*standing, *(each.value for each in named)}:
        days |= {shifted(old, shift) for shift in shifts}
        for day, year in product(yearless, (old.year - 1, old.year, old.year + 1)):
            with suppress(ValueError):  # 29 February
                if abs(((moved := day.replace(year=year)) - old).days) <= 183:
                    days.add(moved)
    return days


def _meant(sentence: str, standing: Sequence[Decimal]) -> set[Move]:
    """Each figure that stands, moved to one in the sentence of about its size: "make it 420", said of 480万円."""
    said = set(figures_in(sentence))
    bare = said - {each.value for each in _with_units(sentence)}
    offered = said | {figure * scale for figure, scale in product(bare, _SCALES)}
    return {(old, new) for old, new in product(standing, offered) if old / 10 < new < old * 10}


def _with_units(text: str) -> list[QuantityMention | AmountMention]:
    return [*find_quantities(text), *find_amounts(text)]


def _spelled_figures(text: str) -> list[tuple[Decimal, str]]:
    folded = fold(text)
    places = ((folded.place(each.start, each.end), each.value) for each in find_figures(folded))
    found = {start: (value, words) for (words, start, _), value in places}
    for each in _with_units(text):
        for inside in range(each.start, each.end):
            found.pop(inside, None)
        found[each.start] = each.value, each.text
    return [found[at] for at in sorted(found)]


def _moves(edits: Edits) -> Iterator[tuple[Decimal, Decimal, str]]:
    for before, after in edits:
        if len(old := figures_in(before)) == len(new := _spelled_figures(after)):
            yield from ((was, now, words) for was, (now, words) in zip(old, new, strict=True) if was != now)


def _in_coins(value: Decimal) -> list[Decimal]:
    """None for a figure too long to be money, such as a tracking number."""
    return [value.quantize(coin) for coin in _COINS] if value.adjusted() < _MOST_DIGITS else []


def _stepped(base: Decimal, said: Sequence[Decimal], shares: Sequence[Decimal]) -> Iterator[Decimal]:
    for sign in (1, -1):
        yield from (base + sign * figure for figure in said)
        for share in shares:
            yield from _in_coins(base * (1 + sign * share) + Decimal("1e-9"))


def _following(open_: set[Move], known: set[Move]) -> set[Move]:
    """In proportion to a known move, as a tax is, or by the same difference as some of them, as a total is."""
    steps = [now - was for was, now in known]
    sums = {*steps, *(one + sign * other for one, other in combinations(steps, 2) for sign in (1, -1))}
    if len(steps) <= _FEW_MOVES:
        sums |= {sum(some, Decimal(0)) for count in (3, 4, 5) for some in combinations(steps, count)}
    # What is left after a discount, or comes to with tax, moves with the rest of a hundred.
    rates = {(100 + sign * was, 100 + sign * now) for was, now in known if max(was, now) < 100 for sign in (1, -1)}
    return {
        (old, new)
        for old, new in open_
        if new - old in sums
        or old - new in sums
        or any(was and _is_near(old * now / was, (old, new), slack=1 + now / was) for was, now in known | rates)
    }


def _is_near(exact: Decimal, move: Move, *, slack: Decimal = Decimal(1)) -> bool:
    """Whether it may be the exact figure, rounded no more coarsely than the old one, which was rounded too."""
    shown, last_digit = move[1], Decimal(10) ** min(int(each.normalize().as_tuple().exponent) for each in move)
    allowed = last_digit * slack if last_digit <= 1 else last_digit
    return exact == shown or abs(exact - shown) <= min(allowed, abs(shown) * _COARSEST)
