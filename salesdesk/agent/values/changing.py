"""Changes one value where it is pointed at, wherever the deal repeats it, and in all that follows from it."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal

from salesdesk.agent.errand import Errand
from salesdesk.agent.plans import Unclear
from salesdesk.agent.values import wording
from salesdesk.agent.values.meanings import FOREIGN, is_equal, same_occasion, unit_of
from salesdesk.agent.values.recomputing import recomputed
from salesdesk.agent.values.ripple import Figures, left_alone
from salesdesk.agent.values.spelling_days import spelled_days
from salesdesk.agent.values.spots import read_deal
from salesdesk.agent.values.targets import check_fit, pointed_spots, pointed_writing, selection, the_one, which
from salesdesk.agent.values.wishes import Wish, wish_of
from salesdesk.agent.values.writings import Spot, Writing, edits, of_record, tidy
from salesdesk.records.asking import DealField, Flag, Intent, Plan, SetField
from salesdesk.records.base import Language
from salesdesk.records.crm import Stage, spell_amount
from salesdesk.tokens import fold
from salesdesk.words import Words

_LONGEST = 500  # characters of a value
_LANGUAGES: tuple[Language, ...] = ("en", "ja")


async def change_value(
    errand: Errand, *, new: str, old: str = "", field: DealField | None = None, only_here: bool = False
) -> Plan:
    """`new` and `old` are the person's own words. Where it is open what they mean, the plan is a question.

    With `only_here` the repeats stay, but taxes and totals in the pointed document still follow.
    """
    try:
        if not new.strip() or max(len(new), len(old)) > _LONGEST:
            raise Unclear("values.ask.new_value", limit=_LONGEST)
        return await _Changing(errand, wish_of(new, errand.recall), old.strip(), field, only_here).plan()
    except Unclear as question:
        return question.as_plan(errand.recall.words)


class _Changing:
    def __init__(self, errand: Errand, wish: Wish, old: str, field: DealField | None, only_here: bool) -> None:
        self._errand = errand
        self._recall = errand.recall
        self._wish = wish
        self._old = old
        self._field = field or errand.pointer.field
        self._only_here = only_here
        self._here = pointed_writing(errand)
        self._record = of_record(errand.deal) if errand.deal else Writing("", [])
        self._writings = [*filter(None, [self._here]), self._record]
        self._flags: list[Flag] = []

    async def plan(self) -> Plan:
        errand, wish = self._errand, self._wish
        if self._field == "stage" or self._field == "next_step":
            return Plan(intents=(self._set(self._field, self._stage() if self._field == "stage" else wish.text),))
        if errand.deal and not self._only_here:
            others, self._flags = await read_deal(self._recall, errand.deal, besides=self._here)
            self._writings += others
        old = wish_of(self._old, self._recall) if self._old else None
        if wish.kind == "text" or (old and old.kind == "text"):
            return self._reword()
        if not (target := self._target(old)):
            return self._fill_in()
        check_fit(target, wish, errand)
        if self._only_here:
            self._writings = [target.writing]
        return self._move(target) if target.kind == "date" else await self._refigure(target)

    def _target(self, old: Wish | None) -> Spot | None:
        """None where it is a field of the CRM that is still empty."""
        errand, wish, here = self._errand, self._wish, self._here
        if old:
            return self._named(old)
        if here and (spots := pointed_spots(errand, here, wish.fits)):
            recorded = self._recorded(self._field)
            if not self._field or (spots := [each for each in spots if recorded and is_equal(recorded, each)]):
                return the_one(spots, wish, errand)
        if here and here.is_stored and not self._field and selection(errand, here):
            raise Unclear("values.ask.none_here", new=wish.text)
        is_a_sum = wish.kind in ("money", "number") or (wish.kind == "percent" and wish.sign)
        self._field = self._field or ("close_date" if wish.kind == "date" else "amount" if is_a_sum else None)
        if here and not self._field and (spots := [each for each in here.spots if wish.fits(each)]):
            return the_one(spots, wish, errand)
        if not self._field:
            spots = [spot for each in self._writings for spot in each.spots if spot.kind == wish.kind]
            raise which(spots, errand) if len(spots) > 1 else Unclear("values.ask.what", new=wish.text)
        if not (wish.kind == "date" if self._field == "close_date" else is_a_sum):
            raise Unclear(f"values.ask.not_{self._field}", new=wish.text)
        recorded = self._recorded(self._field)
        if here and here.is_stored and (self._only_here or not errand.deal):
            spots = [each for each in here.spots if recorded and is_equal(recorded, each) and each.role not in FOREIGN]
            if not (spots := spots or [each for each in here.spots if each.kind != "number" and wish.fits(each)]):
                raise Unclear("values.ask.none_here", new=wish.text)
            return the_one(spots, wish, errand)
        return recorded

    def _named(self, old: Wish) -> Spot:
        def fits(spot: Spot) -> bool:
            counts_alike = not (old.kind == spot.kind == "count" and spot.unit) or unit_of(spot) == unit_of(old)
            return old.names(spot) and counts_alike and self._wish.fits(spot)

        if self._here and (spots := pointed_spots(self._errand, self._here, fits)):
            return next((spot for spot in spots if spot.role not in FOREIGN), spots[0])
        if (recorded := self._recorded(self._field)) and fits(recorded):
            return recorded
        spots = [spot for each in self._writings for spot in each.spots if fits(spot) and not spot.is_quoted]
        if not spots:
            raise Unclear("values.ask.not_found", old=old.text)
        if recorded := next((spot for spot in spots if spot.writing is self._record and not self._only_here), None):
            return recorded
        spots = [spot for spot in spots if spot.role not in FOREIGN] or spots
        spots = [spot for spot in spots if spot.kind == old.kind] or spots
        spots = [spot for spot in spots if spot.writing is spots[0].writing]
        spots = [spot for spot in spots if not spot.block.formula] or spots
        if len(rivals := _rivals(spots)) > 1:
            raise which(rivals, self._errand)
        return (rivals or spots)[0]

    def _recorded(self, field: str | None) -> Spot | None:
        return next((spot for spot in self._record.spots if spot.block.id == field), None)

    def _fill_in(self) -> Plan:
        wish, deal = self._wish, self._errand.deal
        if deal and wish.currency not in (None, deal.currency):
            raise Unclear("values.ask.currency", value=deal.name, currency=deal.currency, new=wish.text)
        if deal and (wish.sign or wish.shift or wish.is_vague or wish.tax == "included" or wish.period == "month"):
            raise Unclear("values.ask.empty_field", new=wish.text)
        return Plan(intents=(self._set("close_date", wish.day) if wish.day else self._set("amount", wish.value),))

    async def _refigure(self, target: Spot) -> Plan:
        figures = Figures(self._writings, None if self._only_here else self._recorded("amount"))
        target = self._in_the_same_terms(target, figures)
        if (value := self._wish.value_for(target)) < 0:
            raise Unclear("values.ask.below_zero", value=target.text, new=self._wish.text)
        if value == target.value:
            return self._already(target)
        ripple = await recomputed(figures, {target: value}, self._recall, repeats=not self._only_here)
        amount = self._recorded("amount")
        fields = [self._set("amount", ripple.values[amount])] if amount in ripple.values else []
        return self._plan(target, ripple.texts(), fields, ripple.flags())

    def _in_the_same_terms(self, target: Spot, figures: Figures) -> Spot:
        """A price with tax or for a month, said of one without, is meant for the figure that states it so."""
        wish = self._wish
        other_tax = wish.tax and wish.tax != (target.tax or wish.tax)
        period = target.period or ("year" if figures.is_price(target) else wish.period)
        other_period = wish.period and wish.period != period
        kin = [each.result for spot in figures.equal[target.value] for each in figures.using[spot]]
        kin = [each for each in kin if each.role != "tax" and not each.block.formula]
        if wish.tax == "included" and not target.tax and any(each.tax == "included" for each in kin):
            other_tax = True
        if not other_tax and not other_period:
            return target
        for each in kin:
            has_tax = (each.tax == "included") == (wish.tax == "included")
            if (not other_tax or has_tax) and (not other_period or each.period == wish.period):
                return each
        raise Unclear("values.ask.tax" if other_tax else "values.ask.period", value=target.text, new=wish.text)

    def _move(self, target: Spot) -> Plan:
        day = self._wish.day_for(target)
        assert day
        if day == target.day:
            return self._already(target)
        equal = [spot for each in self._writings for spot in each.spots if is_equal(target, spot)]
        repeats = [] if self._only_here else same_occasion(target, equal)
        days = {target: day} | {spot: day for spot in repeats if not spot.is_quoted}
        left = [spot for spot in equal if spot not in days and spot.writing.is_stored and not spot.is_history]
        fields = [self._set("close_date", day)] if self._recorded("close_date") in days else []
        flags = [] if self._only_here else list(map(left_alone, left))
        return self._plan(target, spelled_days(days, self._recall), fields, flags)

    def _reword(self) -> Plan:
        errand, here, new = self._errand, self._here, self._wish.text
        if self._field and not self._old:
            raise Unclear(f"values.ask.not_{self._field}", new=new)
        selected = selection(errand, here) if here else None
        if not self._old and not (selected and (errand.pointer.phrase.strip() or selected[0].table)):
            raise Unclear("values.ask.what", new=new)
        old = self._old or (selected[0].text[selected[1] : selected[2]].strip() if selected else "")
        found = wording.occurrences(old, new, self._writings)
        pointed = [spot for spot in found if selected and spot.writing is here and spot.block.id == selected[0].id]
        if here and selected and not self._old:
            start = selected[0].text.index(old, selected[1])
            pointed = [Spot(here, selected[0], start, start + len(old), "text")]
            found = [s for s in found if s.block is not selected[0] or s.end <= start or s.start >= start + len(old)]
            # Words in the place of a figure ("free", "TBD") are no reason to reword its equals.
            found = found if wish_of(old, self._recall).kind == "text" and len(old) > 1 else []
        if self._only_here and selected:
            found = []
        if not (spots := [*pointed, *(spot for spot in found if not spot.is_quoted)]):
            raise Unclear("values.ask.not_found", old=old)
        check_fit(spots[0], self._wish, errand)
        left = [left_alone(s) for s in found if s.is_quoted and s not in pointed and not s.is_history]
        return self._plan(spots[0], dict.fromkeys(spots, new), [], left)

    def _plan(self, target: Spot, texts: Mapping[Spot, str], fields: Sequence[Intent], flags: Iterable[Flag]) -> Plan:
        intents, unwritten = edits(texts, pointed=self._here)
        if not (intents or fields or unwritten):
            raise Unclear("values.ask.not_found", old=target.text)
        return Plan(intents=(*intents, *fields), flags=tidy([*self._flags, *unwritten, *flags]))

    def _already(self, target: Spot) -> Plan:
        return Plan(answer=self._recall.words("values.already", value=target.text))

    def _set(self, field: DealField, value: Decimal | date | str) -> SetField:
        if not self._errand.deal:
            raise Unclear("values.ask.which_deal")
        text = spell_amount(value) if isinstance(value, Decimal) else str(value)
        return SetField(deal=self._errand.deal.id, field=field, value=text)

    def _stage(self) -> Stage:
        for stage in Stage:
            if fold(self._wish.text) in (stage.value, *(fold(Words(each)(f"stage.{stage}")) for each in _LANGUAGES)):
                return stage
        words = self._recall.words
        raise Unclear("values.ask.which", candidates=words.either([words(f"stage.{stage}") for stage in Stage]))


def _rivals(equal: list[Spot]) -> list[Spot]:
    """Of one writing's equal values, those that stand for different things and follow from no other."""
    first = equal[0]
    if first.kind == "date":
        return list({spot.role: spot for spot in equal if spot.role}.values())
    figures = Figures([first.writing], None)
    others = [spot for spot in equal[1:] if spot.line != first.line and not figures.is_repeat(first, spot)]
    return [spot for spot in (first, *others) if not figures.giving[spot] or figures.is_item(spot)]
