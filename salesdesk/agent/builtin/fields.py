"""Orders that set a deal's stage or its next step."""

import re

from salesdesk.agent.builtin.clauses import Clause, unquoted
from salesdesk.agent.builtin.subjects import deal_of, field_in, unnamed
from salesdesk.agent.errand import Errand
from salesdesk.agent.plans import Unclear
from salesdesk.grammar.patterns import pattern
from salesdesk.records.asking import Plan, SetField
from salesdesk.records.crm import Stage

_STAGES = {
    Stage.LOST: r"\b(?:closed[ -])?lost\b|失注",
    Stage.WON: r"\b(?:closed[ -])?won\b(?!')|受注(?:済み?)?|成約",
    Stage.NEGOTIATION: r"\bnegotiati(?:ons?|ng)\b|(?:最終|価格)?交渉中?",
    Stage.PROPOSAL: r"\bproposal\b|提案(?:中|済み?)?(?!書)",
    Stage.QUALIFIED: r"\bqualifi(?:ed|cation)\b|\bdiscovery\b|ヒアリング中?",
    Stage.PROSPECT: r"\bprospect(?:ing)?\b|見込み?",
}
_STAGE = pattern("|".join(f"(?P<{stage}>{words})" for stage, words in _STAGES.items()))
_MOVES = pattern(
    r"^(?:move|mark|set|change|update|put|advance|close|switch|make|bump|push|take|flag)\b"
    r"|[にへとで] *(?:(?:変更|更新|設定|移動|登録|クローズ)(?:して|しといて)?"
    r"|(?:し|進め|すすめ|上げ|戻し|変え|移し)(?:て|といて)?|する)? *$"
)
_FILLER = pattern(
    r"\b(?:the|this|it|deal|opportunity|one|to|as|into|from|back|on|up|forward|is|now|should|be|in|for|of|s|crm)\b"
    r"|この|これ|案件|商談|から|扱い|[をはの]|[\W_]"
)
_NEXT_STEP = [
    pattern(form)
    for form in (
        r"^(?:(?:set|change|update|make) )?(?:the |our )? +(?:(?:for|on|of) +)?"
        r"(?:to be|should be|is to|is now|to|is|as|[:=-])? *(?P<step>\S.*)$",
        r"^[ の]*[はを:]、? *(?P<step>.+?)(?:[にへと](?:(?:変更|更新|設定|登録)(?:して|しといて)?"
        r"|(?:し|変え)(?:て|といて)|する)|で|です)?$",
        r"^(?:set|make|put) (?P<step>.+?) (?:as )?(?:the|our) +$",
        r"^(?P<step>.+?)を +(?:に|として)(?:設定|登録)?(?:して)?$",
    )
]
_INSTEAD = pattern(
    r"^(?:(?:change|set|update|make) (?:this|it|that)(?: to)? )(?P<step>.+)"
    r"|^(?P<japanese>.+)に(?:変更(?:して)?|して|変えて)$"
)


async def set_stage(errand: Errand, clause: Clause) -> Plan | None:
    field, rest = field_in(unnamed(clause, errand))
    named, moves = list(_STAGE.finditer(rest.plain)), _MOVES.search(rest.plain)
    is_about_it = field == "stage" or (not field and errand.pointer.field == "stage")
    if field not in (None, "stage") or not (is_about_it or (moves and named)):
        return None
    spans = [found.span() for found in (*named, moves) if found]
    if not named or _FILLER.sub("", rest.without(*spans).plain):
        if field and moves:
            raise _which_stage(errand)
        return None
    if named[-1]["proposal"] and not is_about_it and "the proposal" in rest.plain:
        return None
    if not (wanted := [found for found in named if not _is_left(found)]):
        raise _which_stage(errand)
    return Plan(intents=(SetField(deal=deal_of(errand).id, field="stage", value=wanted[-1].lastgroup or ""),))


async def set_next_step(errand: Errand, clause: Clause) -> Plan | None:
    field, rest = field_in(clause)
    if field == "next_step":
        opening = unnamed(rest.part(0, clause.plain.find("ne" if "next" in clause.plain else "次") + 1), errand)
        rest = rest.without(*((at, at + 1) for at, letter in enumerate(opening.plain) if letter == " "))
        found = rest.reads_as(_NEXT_STEP if "next" in clause.plain else _NEXT_STEP[1:])
    else:
        found = _INSTEAD.match(clause.plain) if not field and errand.pointer.field == "next_step" else None
    if not found:
        return None
    step = unquoted(clause.words(found, found.lastgroup or 0).strip())
    return Plan(intents=(SetField(deal=deal_of(errand).id, field="next_step", value=step),))


def _is_left(stage: re.Match[str]) -> bool:
    return stage.string.endswith("from ", 0, stage.start()) or stage.string.startswith("から", stage.end())


def _which_stage(errand: Errand) -> Unclear:
    words = errand.recall.words
    return Unclear("understanding.which_stage", stages=words.either([words(f"stage.{stage}") for stage in Stage]))
