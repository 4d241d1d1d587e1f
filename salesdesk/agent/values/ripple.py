"""Carries a changed figure to its repeats and to all that is computed from it."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from salesdesk.agent.values.arithmetic import Relation, relations_in
from salesdesk.agent.values.meanings import FOREIGN, is_repeat
from salesdesk.agent.values.spelling import spell_figure
from salesdesk.agent.values.writings import Spot, Writing
from salesdesk.records.asking import Flag

_DEPENDENT = ("tax", "total", "subtotal", "instalment")
_MOST_ROUNDS = 20


class Figures:
    """All the figures of some writings, and how they hang together."""

    def __init__(self, writings: Sequence[Writing], amount: Spot | None) -> None:
        self.amount = amount
        self.writings = writings
        self.relations = [each for writing in writings if writing.is_stored for each in relations_in(writing, amount)]
        self.using: dict[Spot, list[Relation]] = defaultdict(list)
        self.giving: dict[Spot, list[Relation]] = defaultdict(list)
        self.equal: dict[Decimal, list[Spot]] = defaultdict(list)
        for relation in self.relations:
            self.giving[relation.result].append(relation)
            for operand in relation.operands:
                self.using[operand].append(relation)
        for spot in (spot for writing in writings for spot in writing.spots if spot.kind != "date"):
            self.equal[spot.value].append(spot)

    def is_item(self, spot: Spot) -> bool:
        """One of several that a total adds up, or the unit price of such a one."""
        if spot.role in ("total", "subtotal"):
            return False
        for each in self.using[spot]:
            if each.kind == "sum" and sum(other.role not in ("tax", "discount") for other in each.operands) > 1:
                return True
            if each.kind == "product" and each.result.value == spot.value and self.is_item(each.result):
                return True
        return False

    def is_price(self, spot: Spot) -> bool:
        """Of the whole deal, with or without tax."""
        if spot.kind != "money" or spot.role not in ("", "total", "subtotal") or spot.is_apart or self.is_item(spot):
            return False
        return spot.role == "total" or any(each.role == "total" for each in self.equal[spot.value][:50])

    def is_repeat(self, spot: Spot, other: Spot) -> bool:
        is_price = self.is_price(spot)
        if other.is_quoted or (is_price and self.is_item(other)):
            return False
        if spot.kind == "money" and not is_price and other.role == "total":
            return False
        return is_repeat(spot, other, is_price=is_price)


class Ripple:
    def __init__(self, figures: Figures, given: Mapping[Spot, Decimal], *, repeats: bool) -> None:
        self._figures = figures
        self._given = given
        self._repeats = repeats
        self._rules: dict[Spot, Relation] = {}
        self.values = dict(given)
        self._spread()
        self._settle()
        self.values = {spot: value for spot, value in self.values.items() if value != spot.value}

    def texts(self) -> dict[Spot, str]:
        """What has become negative cannot be spelled in its place, and is among the flags."""
        return {spot: _spelled(spot, value) for spot, value in self.values.items() if value >= 0}

    def flags(self) -> Iterator[Flag]:
        yield from (spot.flag("check") for spot, value in self.values.items() if value < 0)
        told: set[tuple[Writing, Decimal]] = set()
        for spot, value in self.values.items():
            made = [each for each in self._figures.giving[spot] if each.kind in ("sum", "product")]
            if made and not spot.block.formula and not any(self._now(each) == value for each in made):
                if (spot.writing, spot.value) in told:
                    continue
                told.add((spot.writing, spot.value))
                total = _spelled(spot, abs(self._now(made[0])))
                yield spot.flag("no_longer_adds_up", new=_spelled(spot, abs(value)), total=total)
        yield from (spot.flag("check") for spot in self._unproved())
        sources = [spot for spot in self.values if spot in self._given or self._figures.is_price(spot)]
        sources = sources if self._repeats else []
        for value, spot in {spot.value: spot for spot in reversed(sources)}.items():
            for other in self._figures.equal[value]:
                if other not in self.values and other.writing.is_stored and (flag := self._left(spot, other)):
                    yield flag

    def _left(self, spot: Spot, other: Spot) -> Flag | None:
        if other.block.formula and self._figures.is_repeat(spot, other):
            return other.flag("formula_left", formula=other.block.formula)
        is_telling = other.kind == spot.kind or (spot.kind == "money" and spot.value >= 1000)
        if not is_telling or other.is_history or other in self._rules:
            return None
        return left_alone(other)

    def _spread(self) -> None:
        """Arithmetic goes first, since it knows more of a figure than that it is equal to another."""
        computing, repeating = deque(self._given), deque(self._given if self._repeats else ())
        compared: set[tuple[object, ...]] = set()
        while computing or repeating:
            if computing:
                found = self._figures.using[computing.popleft()]
            else:
                spot = repeating.popleft()
                is_copy = spot in self._rules and self._rules[spot].kind == "repeat"
                if is_copy or (key := (spot.value, spot.role, spot.label)) in compared:
                    continue
                compared.add(key)
                equal = (each for each in self._figures.equal[spot.value] if each not in self.values)
                found = [_repeat(spot, each) for each in equal if self._figures.is_repeat(spot, each)]
            for relation in found:
                if (result := relation.result) not in self.values and not result.block.formula:
                    self._rules[result], self.values[result] = relation, result.value
                    computing.append(result)
                    repeating.extend([result] if self._repeats else [])

    def _settle(self) -> None:
        """A total may have been reached before the last of its items, so this takes a few rounds."""
        for _ in range(_MOST_ROUNDS):
            before = dict(self.values)
            for spot, relation in self._rules.items():
                self.values[spot] = self._now(relation)
            if before == self.values:
                break

    def _now(self, relation: Relation) -> Decimal:
        return relation.compute([self.values.get(each, each.value) for each in relation.operands])

    def _unproved(self) -> Iterator[Spot]:
        """Taxes and totals that stand right after a changed figure, with nothing to show how they were reached."""
        for writing in self._figures.writings:
            last: Spot | None = None
            order = {block.id: index for index, block in enumerate(writing.blocks)}
            for spot in (each for each in writing.spots if each.kind == "money" and writing.is_stored):
                if spot in self.values:
                    last = spot
                elif last and (
                    spot.role in _DEPENDENT or spot.tax == "included" or (spot.line == last.line and spot.period)
                ):
                    in_table = spot.block.table and spot.block.table == last.block.table
                    is_near = in_table or order[spot.block.id] - order[last.block.id] <= 2
                    is_known = any(each.kind != "backward" for each in self._figures.giving[spot]) or spot.block.formula
                    if is_near and not is_known and not spot.is_quoted and spot.value not in (0, last.value):
                        yield spot


def _spelled(spot: Spot, value: Decimal) -> str:
    return spell_figure(spot.text, value / spot.scale, is_exact=spot.scale > 1 or spot.block.number is not None)


def left_alone(spot: Spot) -> Flag:
    return spot.flag(f"left.{'quoted' if spot.is_quoted else spot.role if spot.role in FOREIGN else 'other'}")


def _repeat(source: Spot, spot: Spot) -> Relation:
    return Relation(spot, (source,), lambda values: values[0], "repeat")
