"""Advice in what colleagues say to each other: what to do, on any deal of a kind, and not on this one alone."""

import re
from typing import NamedTuple

from salesdesk.day.preparation.quoting import width
from salesdesk.grammar.sentences import split_sentences, unwrap
from salesdesk.playbook.cues import SELLING, cue, topics_in
from salesdesk.playbook.particulars import is_one_off
from salesdesk.tokens import fold

_LONGEST = 20_000  # characters that are looked at
_MOST = 3
_SHORTEST, _WIDEST = 24, 500

_VERBS = (
    r"ask|get|send|bring|lead|start|open|show|offer|give|put|keep|make|find|check|confirm|agree|book|involve|talk|call"
    r"|hold|wait|let|tell|explain|quote|trade|avoid|focus|stick|use|set|write|share|invite|loop|push|pin|walk|leave"
    r"|mention|include|add|attach|state|name|propose|suggest|address|answer|try|go|take|meet|raise|tie|anchor|sell|say"
)
_DIRECTS = cue(
    r"[方ほ]う?が(?:いい|良い|よい|無難|安全|早い|通り|効|刺さ|決ま|進)|べき|(?:る|う|く|す|つ|む|ぶ|ぐ|ない)こと[。!]?$|ように(?:し|ね|。|$)"
    r"|ましょう|[てで](?:ください|下さい|おく|おいて|ね)|と(?:いい|良い|よい)|(?:ては|ちゃ|じゃ)(?:いけ|だめ|ダメ)|禁物|厳禁|ng[。で]?"
    r"|コツ|鉄則|が(?:大事|大切|重要|基本|効果的|有効|効く|効き|一番|おすすめ)|ないで|と.{0,14}(?:やすい|やすく|早い|早く)",
    rf"(?:^|(?<=[,:;—] )|(?<=- ))(?:(?:please|just|always|never|first|do not|don't|so) )*(?:{_VERBS})"
    r"(?! (?:is|was|with me))"
    r"|(?:^|(?<=[,:;] ))(?:always|never|don't|do not) \w+|(?:you|we) (?:should|must|need to|have to|want to)"
    r"|it(?:'s| is) (?:\w+ )?(?:best|better|worth|safer)|it (?:pays|helps) to|works? (?:best|better|well)"
    r"|the (?:trick|key) is|what works|i (?:always|never)|make sure",
)
_IN_GENERAL = cue(
    r"(?:とき|時|場合|際|ケース)(?:は|には|、)|[たれ]ら、?|必ず|常に|いつも|毎回|基本|原則|コツ|鉄則|経験上|今後|次から|一般に|禁物|厳禁"
    r"|(?:前|後|うち)[には]|(?:商談|提案|案件|お客[様さ]ん?|顧客|業界?|企業|相手|初回|訪問|向け|交渉)(?:で|に)?は",
    r"always|never|when(?:ever)?|if (?:a|an|the|they|their|you|procurement|legal)|every|any time|usually|in general"
    r"|as a rule|rule of thumb|in my experience|in future|from now on|going forward|next time|tip|lesson|the trick"
    r"|before (?:you|a|any|\w+ing)"
    r"|(?:with|for|in|on) (?:[\w-]+ ){0,3}(?:customers|clients|buyers|prospects|deals|accounts)",
)
_NO_ADVICE = cue(
    r"とのこと|そうです|と言って|と(?:おっしゃ|仰)|らしい|経費|精算|勤怠|有給|ランチ|飲み会|懇親会|会議室|パスワード|入力|フォルダ|日報"
    r"|[私僕俺](?:に|まで)|充電|印刷"
    r"|(?:連絡|共有|報告|転送)(?:して)?(?:ください|下さい|ね)|教えて(?:ください|ね)|声を?かけ|[?]$|か。?$|ました。?$|(?:し|り|き)ます。?$",
    r"said|says|told (?:me|us)|wrote|expenses?|timesheets?|lunch|coffee|parking|password|crm|folder|calendar|holiday"
    r"|(?:let|tell|ping|call|send|give|text|loop|keep|cc) me|i(?:'ll| will)|we(?:'ll| will)"
    r"|(?:when|if) the [^,]{3,40}, \w+ (?:it|them)",  # an errand about one thing
)
# A comment in these words teaches salesdesk how to read, and a salesperson nothing.
_ON_READING = cue(
    r"取り違|読み(?:間)?違|(?:金額|日付|フェーズ|タスク)(?:と|に)(?:して|しない)|更新しない|登録しない",
    r"(?:for|as) (?:the|an?) (?:amount|close date|stage|task)|misread|wrong (?:amount|date|deal|stage)",
)
_GIVES_A_REASON = cue(
    r"^(?:そう(?:し|すれ|する|でな)|でないと|なぜなら|じゃないと)|(?:から|ため|ので)(?:です|だ|ね)?。?$",
    r"^(?:otherwise|because|that way|it (?:saves|stops|keeps|shows|gives)|if you don't)",
)
_SITUATION = re.compile(
    r"(?i)\b(?:when(?:ever)?|if) [^,.;]{6,120}(?=[,.;])"
    r"|(?<![^、。：:])[^、。：:]{3,50}?(?:とき|時|場合|際|たら)(?=[はに、])"
)
_SPEAKER = re.compile(r"[-*・●\s]*(?:([^\s:：、。]{1,12}(?: [^\s:：]{1,14})?)\s?[:：]\s*)?")
_LABEL = re.compile(r"(?i)tip|note|lesson|advice|rule|コツ|メモ|学び|教訓|ポイント|注意")


class Advice(NamedTuple):
    quote: str  # literal, with the sentence that gives its reason
    start: int
    when: str  # the situation that it names itself, if any
    speaker: str  # the name at the head of its line, as in minutes


def advice_in(text: str) -> list[Advice]:
    spans, found = split_sentences(text[:_LONGEST]), list[Advice]()
    for (start, end), (after, last) in zip(spans, [*spans[1:], (0, 0)], strict=False):
        line = text.rfind("\n", 0, start) + 1
        head = _SPEAKER.match(text, line, end)
        start = max(start, head.end() if head else 0)
        if text[line:].lstrip().startswith(">") or not _is_advice(sentence := unwrap(text[start:end])):
            continue
        has_reason = 0 <= after - end <= 1 and _GIVES_A_REASON.search(fold(text[after:last]))
        when, speaker = _SITUATION.search(sentence), head[1] if head and head[1] else ""
        speaker = "" if _LABEL.search(speaker) else speaker
        found.append(Advice(text[start : last if has_reason else end], start, when[0] if when else "", speaker))
    return found[:_MOST]


def advice_in_comment(comment: str) -> Advice | None:
    """A comment on a change is meant for next time already. One that only says what was misread is no advice."""
    text, when = comment.strip(), _SITUATION.search(comment[:_WIDEST])
    sentences = (unwrap(text[start:end]) for start, end in split_sentences(text[:_WIDEST]))
    if width(text) > _WIDEST or _ON_READING.search(fold(text)):
        return None
    if any(_is_advice(each, is_general=True) for each in sentences):
        return Advice(text, 0, when[0] if when else "", "")
    return None


def _is_advice(sentence: str, *, is_general: bool = False) -> bool:
    text = fold(sentence)
    if not _SHORTEST <= width(text) <= _WIDEST or not _DIRECTS.search(text) or _NO_ADVICE.search(text):
        return False
    is_on_selling = SELLING.search(text) or topics_in(text)
    return bool(is_on_selling and (is_general or _IN_GENERAL.search(text))) and not is_one_off(text)
