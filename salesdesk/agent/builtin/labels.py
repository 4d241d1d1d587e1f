"""Finds a value by the words that it stands under: its row and column, or its clause."""

from dataclasses import replace

from salesdesk.agent.builtin.topics import Topic, topic_of
from salesdesk.agent.errand import Errand
from salesdesk.agent.values.spots import read_deal
from salesdesk.agent.values.targets import pointed_spots, pointed_writing, the_one, which
from salesdesk.agent.values.wishes import wish_of
from salesdesk.agent.values.writings import Spot
from salesdesk.grammar.patterns import pattern

_THIS = pattern(r"\b(?:this|that|here)\b|こ[のれこ]|その")
_ALL_ITS_WORDS = 0.85  # or their synonyms
_ALIKE = {"quantity": "qty 数量", "qty": "quantity 数量", "数量": "個数 台数 qty"}


async def aimed_at(errand: Errand, name: str, new: str) -> Errand | None:
    """As if the person had selected the value of that name, if one has it. Raises `Unclear` if several do."""
    recall, here = errand.recall, pointed_writing(errand)
    wish, topic = wish_of(new, recall), topic_of(name)
    if errand.draft:
        return None

    def is_named(spot: Spot) -> bool:
        label = " ".join(
            [spot.label, _kind_of_row(spot, topic), *(others for word, others in _ALIKE.items() if word in spot.label)]
        )
        if not wish.fits(spot) or spot.is_quoted:
            return False
        if wish.kind == "number" and spot.kind == "money" and not wish.sign:  # "licences to 65" is no price
            return topic.fit(label) >= 1 and spot.value / 10 < wish.value_for(spot) < spot.value * 10
        return topic.fit(label) >= _ALL_ITS_WORDS

    if here and here.is_stored:
        named = pointed_spots(errand, here, is_named) or list(filter(is_named, here.spots))
        selected = pointed_spots(errand, here, wish.fits)
        if selected and named and not set(selected) & set(named):
            is_loose = all(term.weight < 1 for term in topic.terms) or any(spot.role for spot in named)
            if is_loose or _THIS.search(errand.text.lower()) or selected[0].text == named[0].text:
                return None
            raise which([selected[0], *named], errand)
    elif errand.deal:
        documents = (each for each in (await read_deal(recall, errand.deal))[0] if each.opened)
        named = [spot for each in documents if not each.is_preparation for spot in each.spots if is_named(spot)]
    else:
        return None
    if not named:
        return None
    spot = the_one([spot for spot in named if topic.fit(spot.label) >= 1] or named, wish, errand)
    pointer = errand.pointer.model_copy(update={"block": spot.block.id, "phrase": spot.text, "field": None})
    return replace(errand, pointer=pointer, opened=spot.writing.opened, block=spot.block, start=spot.start)


def _kind_of_row(spot: Spot, topic: Topic) -> str:
    """The head of the column that names the rows: "the Leeds depot" is the row Leeds, under Depot."""
    if not spot.block.table or not topic.touches(spot.name):
        return ""
    cells = [block for block in spot.writing.blocks if block.table == spot.block.table]
    top = next((cell.row for cell in cells if cell.column == spot.block.column), None)
    return next((cell.text for cell in cells if cell.row == top != spot.block.row), "")
