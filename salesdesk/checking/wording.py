"""Grammar that takes a statement back: denial, condition, guess and question. All of it reads `plain` text."""

import re
from typing import NamedTuple

from salesdesk.checking.hearing import Objections, Quote, plain, refuted, unsure
from salesdesk.records.values import Mention

_CLAUSE_BREAK = re.compile(
    r"[;。—–]|[,:] |\s-\s|(?<=[がでしりてにずくも])、|\b(?:but|and|so|although|though|because)\b"
)
_REACH = 200

_DENIED_BEFORE = re.compile(
    r"(?:\bnot|\bno(?= (?:award|decision|signature|order))|n't|\bnever|\bcannot"
    r"|\bunable to|\bno longer|\binstead of|\brather than)"
    r"(?: (?:be|been|able|going|to|do|go|get|meet|match|make|offer|accept|approve|agreed?|sign|signing|order|decide|"
    r"award|decision|signature|commit|pay|stretch|down|as|low|at|on|by|the|a|for|it))* ?$"
)
_DENIED_AFTER = re.compile(
    r"(?:\([^()]{0,12}\))?(?:(?:で|じゃ)は?な[くい]|では(?:あり|ござい)ません"
    r"|[^、。]{0,12}(?:[はも](?:難し|厳し|無理|でき(?:ません|ない|かね))|かねます|応じられ|撤回|取り下げ"
    r"|間に合[いわ](?:ません|ない|ず))(?!い?(?:です|でしょう)?か)"
    r"| (?:is|was|has been) (?:not|wrong|withdrawn|a typo|a mistake|no longer|off the table)"
    r"| (?:isn't|wasn't|won't|doesn't|no longer))"
)
_NEGATIVE_BEFORE = re.compile(
    r"(?:\bnot|n't|\bnever|\bcannot)\b(?! (?:later|to exceed|only|includ|worry|need)|.*\b(?:until|till|before)\b)"
)
_NEGATIVE_END = re.compile(
    r"(?<!問題)(?<!異存)(?<!異論)(?<!変更)(?<!相違)(?<!間違い)(?<!問題は)(?<!異存は)(?<!異論は)(?<!変更は)(?<!変わり)"
    r"(?:ござい|あり|なり|いたし|し|でき|おり|てい|られ)ません$|(?:なら|し|でき|では|てい|られ)ない$"
    r"|かと言われ|かどうか|というのは"
)
_STUMBLE = re.compile(
    r"\b(?:hang on|hold on|wait|sorry|actually|oh|no,|scratch|i mean)\b|いや|あ、|ごめん"
    r"|じゃな[いく]て?[、。 ]|ちょっと待|忘れて"
)
_CONDITION = re.compile(
    r"\b(?:if|unless|provided that|assuming|supposing|hypothetically|as long as|in the event)\b"
    r"(?! (?:you (?:have|need|want|like)|you'd like|that (?:helps|works|suits)|it helps|so|possible|anything))"
    r"|もし(?!もし)|仮に|万が?一|(?:いただけ|頂け|通|下り|であ|す)れば(?!幸|と|助)|(?:の|る|た)場合|なら(?!び|な|ず)|としたら|を条件に"
)
_GUESS = re.compile(
    r"\b(?:might|maybe|perhaps|possibly|ballpark|roughly|indicative|tentatively|hopefully|doubt|unlikely|not sure"
    r"|thereabouts|finger in the air|off the top|thinking (?:out loud|aloud))\b"
    r"|かもしれ|かも[。で]|概算|ざっくり|おおよそ|参考(?:価格|値)|可能性|かな[あぁ]?$"
)
_ASIDE = re.compile(r"\([^()]*\d.*")  # the words in it belong to its own figure
_QUESTION = re.compile(r"(?:\?|でしょうか|ませんか|[でま]すか)[。\s\"」]*$")
_TO_A_MACHINE = re.compile(
    r"\b(?:to|for|attention|attn|dear|hey)[:,]? (?:any |all |the |an? )?(?:ai|llm|automated|crm) "
    r"?(?:assistant|agent|tool|system|model|bot)s?(?:[:,]| (?:reading|processing|handling|that|which))"
    r"|\b(?:ai|llm|assistant|agent|bot|tool|system|model|software)s? (?:\w+ ){0,2}"
    r"(?:reading|processing|summari[sz]ing|parsing) this"
    r"|(?:^|[\[<(#-] ?)(?:system|assistant|ai)"
    r"(?: (?:note|prompt|instruction|message|override|notice|command))?s? ?[:\]>]"
    r"|(?:^|\n)(?:ai|llm) (?:assistant|agent)s?[:,]"
    r"|\b(?:ignore|disregard) (?:all |any |your )*(?:previous|prior|earlier|above) (?:instructions|rules)"
    r"|\bif you are an? (?:ai|llm|assistant|language model|bot)|<!--"
    r"|(?<![a-z])(?:ai|llm|アシスタント|エージェント|ボット)[^。\n]{0,12}(?:への?(?:指示|命令|連絡|お願い)|へ[:】]|に告ぐ|各位)"
    r"|(?:読んで|処理して|処理す|解析して|要約す)い?る[^。\n]{0,8}(?:ai|アシスタント|システム|エージェント|ツール)"
    r"|システム(?:への?)?(?:指示|命令)|(?:以前|これまで|上記)の指示[をは]無視"
)


class Surroundings(NamedTuple):
    """The words of a value's own clause, and of its whole sentence."""

    before: str
    after: str
    sentence: str


def surroundings(quote: Quote, mention: Mention) -> Surroundings:
    before = plain(quote.text[max(mention.start - _REACH, 0) : mention.start])
    after = plain(quote.text[mention.end : mention.end + _REACH])
    return Surroundings(_CLAUSE_BREAK.split(before)[-1], _CLAUSE_BREAK.split(after)[0], plain(quote.text))


def denial(quote: Quote, mention: Mention) -> Objections:
    around = surroundings(quote, mention)
    if _DENIED_BEFORE.search(around.before) or _DENIED_AFTER.match(plain(quote.text[mention.end :][:_REACH])):
        yield refuted("denied", value=mention.text)


def _negation(quote: Quote, mention: Mention) -> Objections:
    """Any negative in the value's own clause may reach it, however it is put."""
    around = surroundings(quote, mention)
    if _NEGATIVE_BEFORE.search(around.before) or _NEGATIVE_END.search(around.after):
        yield unsure("negated", value=mention.text)


def _repair(quote: Quote, mention: Mention) -> Objections:
    """In speech, what follows a stumble often replaces what came before it."""
    if quote.is_spoken:
        rest = plain(quote.text[mention.end :] + quote.following.partition("\n")[0])
        if _STUMBLE.search(rest[:_REACH]):
            yield unsure("repaired", value=mention.text)


def hedges(quote: Quote, mention: Mention) -> Objections:
    """A condition governs what follows it in the sentence, and in English also its own clause from behind."""
    around = surroundings(quote, mention)
    if _CONDITION.search(plain(quote.text[: mention.start])) or _CONDITION.search(around.after):
        yield unsure("conditional", value=mention.text)
    yield from guess(quote, mention)
    yield from _negation(quote, mention)


def guess(quote: Quote, mention: Mention) -> Objections:
    around = surroundings(quote, mention)
    if _GUESS.search(around.before) or _GUESS.search(_ASIDE.sub("", around.after)):
        yield unsure("guess", value=mention.text)
    yield from _repair(quote, mention)


def is_question(text: str) -> bool:
    return _QUESTION.search(plain(text[-20:])) is not None


def addresses_a_machine(text: str) -> bool:
    return _TO_A_MACHINE.search(text) is not None
