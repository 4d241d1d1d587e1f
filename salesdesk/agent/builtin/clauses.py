"""A sentence as its clauses, each without its politeness and with its mood."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

from salesdesk.grammar.folding import fold
from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.sentences import split_sentences

_QUOTED = pattern(r"「[^「」]*」|『[^『』]*』|“[^“”]*”|\"[^\"]*\"|(?<!\w)['‘][^‘]+?['’](?!\w)")
CHANGES = (
    r"make|change|set|update|correct|fix|amend|revise|adjust|replace|swap|switch|rename|move|push|pull|bring|put|bump"
    r"|raise"
    r"|increase|lower|reduce|drop|cut|knock|take|extend|shorten|postpone|delay|shift|slip|reschedule|use|apply|give"
    r"|discount"
)
_VERBS = (
    rf"{CHANGES}|add|append|insert|create|register|remind|mark|tick|complete|close|advance|delete|remove|note|log"
    r"|record|save"
    r"|review|re-?check|check|compare|align|sync|go (?:over|through)|redo|refresh|prep|prepare|get|tell|show|find|list"
    r"|send"
    r"|email|write|draft|summari[sz]e|translate|rewrite|leave|keep|don't|do not"
)
_COURTESY = r"(?:please|pls|kindly|just|also|then|now|so|and|but|(?:can|could|would|will) you|go ahead and|let's)\b"
_OPENS_ORDER = pattern(rf"(?:{_COURTESY},? )*(?:{_VERBS}|do (?:what\w*|as)|follow the|carry out)\b")
_ENDS_ORDER = pattern(
    r"(?<!あっ)(?<!なっ)(?<![らさわ]れ)(?<!来)(?<!てい)(?<!まし)(?<!く)(?<!出)て$|(?:しろ|せよ|(?<!み)たい)$"
)
_OPENS_QUESTION = pattern(
    r"(?:what|whats|when|where|who|whose|which|why|how|any(?:thing)?"
    r"|(?:is|are|was|were|does|did|has|should(?! (?:be|read|say)\b)|shall)(?:n't)?"
    r"|(?:do|have|had|can|could|would|will|may|am)(?:n't)? (?:i|we|they|you|he|she|it|this|that|the)|tell me|find"
    r"|search|show(?! \S*\d\S* (?:here|instead)\b)"
    r"|look (?:up|for)|list|explain|remind me (?:wh\w+|how|of)|i wonder|i(?:'d like| would like| want| need) to know"
    r"|check (?:if|whether|wh\w+)|(?:pull|bring|dig) up|let me (?:know|see))\b"
)
_LEAD = pattern(
    r"(?:[\s,、。.]|(?:u[mh]+|er+m?|ok(?:ay)?|hey|hi|oh|well|right|actually|sorry|yeah|thanks|salesdesk|no(?=,))\b(?!')"
    rf"|{_COURTESY}(?! (?:got|had|spoke|talked|met))|i(?:'d like| would like| want| need) you to\b|would you mind\b"
    r"|i(?:'d like| would like| want) to(?! know)\b"
    r"|えー+っ?と|えっと|あのー?、|あのー|あ、|じゃあ|では、|それと|それから|あと、|ついでに|ちなみに|やっぱり?"
    r"|とりあえず|ちょっと"
    r"|(?:すみません|すいません|ごめん|悪い|恐れ入ります|お手数です)(?:が|けど)?)*"
)
# 送ってくれる is news, and 送ってくれる？ a request.
_FAVOUR = (
    r"(?:(?<=[てで])(?:おいて)?(?:(?:もらえ|いただけ|頂け|くれ)"
    r"(?:(?:る|ます|ません|ない)(?:です|でしょう)?(?:かな?|(?=\?))"
    r"|(?:ると|れば)(?:幸い|助かり|助かる|ありがたい)[でま]?す?)"
    r"|(?:(?:もらい|いただき|頂き)たい|ほしい|欲しい)(?:です)?"
    r"|もらっていい(?:です)?か?|くれ|ちょうだい|おいて|おいてください)|ください|下さい"
    r"|を?(?:よろしく)?お願い(?:します|いたします|致します|できますか|できる)?|よろしく|頼む|願います)"
)
_TAIL = pattern(
    rf"(?:(?P<favour>{_FAVOUR}[ねよ]?)|,? (?:please|pls|thanks|thank you|for me|will you)|(?<=て)[ねよ])?[\s,、。.!?]*$"
)
_ASKS_A_FAVOUR = pattern(r"\b(?:can|could|would|will) you\b")
_ENDS_QUESTION = pattern(
    r"(?:(?<![とほ何ん])か|かなあ?|かね|かしら|っけ|だろう|でしょう?|よね|のかも|[はの])$"
    r"|(?:教え|おしえ|探し|さがし|調べ|しらべ|見せ|見つけ|説明し|検索し|抜き出し"
    r"|か(?:どうか)?、?(?:確認し|チェックし|見))て$|知りたい"
    r"|(?:なぜ|なんで|どうして|いくら|いつ|どこ|どれ|どの|どんな|誰|だれ|何|なに|なんて|なんと)(?![もか度]|とか|でも)"
    r"|, (?:right|correct)$"
)
_CONDITION = pattern(
    r"\b(?:if|unless|suppos(?:e|ing)|assuming|provided|in case|as soon as|hypothetically|maybe|perhaps|might|not sure"
    r"|thinking (?:of|about))\b"
    r"(?! (?:possible|you (?:can|could|would)))|^(?:once"
    r"|when(?! (?:is|are|was|were|do|does|did|will|can|should)\b))\b.*,"
    r"|.\b(?:once|when|as long as|subject to|pending|depending)\b"
    r"|.\b(?:after|until) (?:they|he|she|we|i|it|\w+ (?:\w+ )?(?:is|has|\w{3,}s))\b"
    r"|もし(?!もし)|仮に|[っしいきりえれけめ来出]たら|んだら|なら(?![なずび])"
    r"|(?<!いただけ)(?<!頂け)(?<!もらえ)(?<!よけ)れば|場合|次第|てから|かも|[方ほ]う?がい|べき|迷"
)
_TAKES_BACK = pattern(
    r"\b(?:only (?:if|when|once|after)|never ?mind|scratch that|cancel that|forget (?:it|that))\b"
    r"|ただし.{0,40}(?:たら|れば|なら|場合|てから)|やっぱり?、?(?:やめ|なし|いい)|今のは?(?:なし|取り消)"
)
_WHAT_IF = pattern(r"\bwhat if\b|\b(?:if|suppos\w+) (?:we|i)\b|もし|仮に|(?:たら|と?すると|れば).*(?:いくら|どうな)")
_REFUSAL = pattern(
    r"^(?:don't|dont|do not|never|no need|not|stop|hold off|avoid|cancel that|wait|(?:we|i|you) (?:\w+n't|\w+ not))\b"
    r"(?! (?:let me )?forget)"
    r"|^(?:leave|keep)\b(?! a note)|\b(?:should|must|need)(?:n't| not)\b|\b(?:not yet|never ?mind|scratch that)$"
    r"|(?<!忘れ)ないで|ないように$|なくて(?:も)?(?:いい|よい|良い|大丈夫|結構)|(?:する|変える|直す|消す)な$"
    r"|(?:[更加除正録新]は?|のは)(?:不要|なし|禁止|やめ|待っ|保留)"
    r"|(?:ては|ちゃ)(?:だめ|ダメ|いけ)|のまま|据え置"
    r"|(?:[にはも更加除正]し|変え|直さ|消さ)(?:ない(?:こと)?|ません|たくない)$"
    r"|(?:では|じゃ)(?:ない|ありません)(?:です)?$"
)
_JOINT = pattern(
    r"(?P<mark>[,;] ?| [-—–] |—)(?=[a-z])|(?P<word> )(?=(?:and|then|so|but)\b)"
    r"|(?:(?<=[てでしたるすい])(?<!として)(?<!ついて)(?<!関して)(?<![^ま]まで)"
    r"|(?<=から|けど|そう|こと|変更|追加|修正|完了|登録|更新|[円万日]に))[、,](?! ?(?:を|と[一-鿿ァ-ヶいの]|って)) ?"
    r"|(?<=にして|変えて|直して|加して|更して)(?=[一-鿿ァ-ヶ])(?![下欲頂])"
    r"|(?<=[たるすいな]ので|[たるすだ]から)(?![、,す])|(?<=everything)(?::|,| [-—–]| because| since| now that) "
    r"|[、 ](?=全部|ぜんぶ|すべて|全て|全体)"
)
_NAMES_A_FIELD = pattern(rf"(?:{_COURTESY} )*(?:the )?(?:amount|price|clos\w+ date|stage|next step)\b")
_STATES_A_FIELD = pattern(rf"{_NAMES_A_FIELD.pattern} (?:is now|(?:has |was )?(?:changed|moved|gone|dropped) to)\b")
_IS_OTHER_NEWS = pattern(
    r"(?:and )?(?!(?:but|that|this|it|which)\b)(?:[a-z.'-]+ ){1,5}?(?:is|are|will(?: be)?|can't|won't) (?:also |not )?"
    r"(?:com(?:e|ing)|join(?:ing)?|attend(?:ing)?|sit(?:ting)? in|bring(?:ing)?|make it)\b"
)
_REPORTS = pattern(r"\b(?:says?|said|thinks?|thought|claims?|heard|asks?|asked|wants?|hopes?)\b")
_STANDS_ALONE = pattern(rf"(?:{_COURTESY} )*(?:remind me|(?:review|re-?check) everything|add a (?:task|to-?do|note))")
_CALLS_IT_A_TASK = pattern(
    r"(?:タスク|to ?do|リマイン[ドダ]ー?)[をにもと]?(?:して|追加|登録|入れ|化|作っ)[ぁ-ん下願]*[。!]?$"
)
_A_NAME = pattern(r"[A-Z][a-z]+ [A-Z][a-z]")  # Mark Chen is no order
_LINKS = pattern(rf"(?:{_COURTESY},? )*")


@dataclass(frozen=True)
class Clause:
    text: str  # the person's own words
    plain: str  # in lower case and half width, with whatever is quoted blanked. Positions are those of `text`.
    start: int  # in all that they said
    tail: int = 0  # how many characters of politeness and punctuation followed
    is_question: bool = False
    is_supposed: bool = False  # its sentence has a condition or a doubt
    opens_sentence: bool = True

    @property
    def is_refusal(self) -> bool:
        return bool(_REFUSAL.search(self.plain))

    @property
    def is_order(self) -> bool:
        return bool(_OPENS_ORDER.match(self.plain)) or bool(_ENDS_ORDER.search(self.plain))

    @property
    def wonders_what_if(self) -> bool:
        return bool(_WHAT_IF.search(self.plain))

    @property
    def quoted(self) -> list[str]:
        return [found[0][1:-1] for found in _QUOTED.finditer(self.text)]

    def words(self, found: re.Match[str], group: int | str = 0) -> str:
        """The person's own spelling of what a pattern found in `plain`."""
        return self.text[found.start(group) : found.end(group)]

    def part(self, start: int, end: int | None = None) -> Self:
        tail = self.tail if end is None else 0
        return replace(
            self, text=self.text[start:end], plain=self.plain[start:end], start=self.start + start, tail=tail
        )

    def without(self, *spans: tuple[int, int]) -> Self:
        """Blanked, so that every position stays."""
        text, plain = self.text, self.plain
        for start, end in spans:
            text, plain = (each[:start] + " " * (end - start) + each[end:] for each in (text, plain))
        return replace(self, text=text, plain=plain)

    def without_any(self, *forms: re.Pattern[str]) -> Self:
        return self.without(*(found.span() for form in forms for found in form.finditer(self.plain)))

    def reads_as(self, forms: Iterable[re.Pattern[str]]) -> re.Match[str] | None:
        """The match of the first form that all of it fits."""
        return next(filter(None, (form.fullmatch(self.plain) for form in forms)), None)


def unquoted(words: str) -> str:
    """Without the quotation marks, if one pair stands around all of them."""
    found = _QUOTED.match(words)
    return words[1:-1] if found and found[0] == words else words


def whole(text: str) -> Clause:
    """All of it as one clause."""
    letters = "".join(map(_plain, text))
    masked = list(letters)
    for found in _QUOTED.finditer(text):
        masked[found.start() : found.end()] = "「" + "_" * (len(found[0]) - 2) + "」"
    return Clause(text, "".join(masked), 0)


def clauses_of(text: str) -> list[Clause]:
    said = whole(text)
    found: list[Clause] = []
    for start, end in split_sentences("".join(p if p in "「_」" else t for t, p in zip(text, said.plain, strict=True))):
        sentence = said.part(start, end)
        is_supposed = bool(_CONDITION.search(_bare(sentence).plain))
        is_favour = bool(_ASKS_A_FAVOUR.search(sentence.plain))
        for index, piece in enumerate(_pieces(sentence)):
            clause, tail = _bare(piece), _TAIL.search(piece.plain)
            is_marked = bool(tail and "?" in tail[0] and not tail["favour"] and not is_favour)
            asks = is_marked or bool(_OPENS_QUESTION.match(clause.plain) or _ENDS_QUESTION.search(clause.plain))
            asks = asks or (index > 0 and sentence.plain.isascii() and found[-1].is_question and "?" in sentence.plain)
            found.append(replace(clause, is_question=asks, is_supposed=is_supposed, opens_sentence=index == 0))
    if _TAKES_BACK.search(said.plain):
        found = [replace(clause, is_supposed=True) for clause in found]
    return [clause for clause in found if clause.plain.strip()]


def _plain(letter: str) -> str:
    folded = " " if letter.isspace() else fold(letter).text
    return folded if len(folded) == 1 else letter


def _bare(clause: Clause) -> Clause:
    """Without the fillers before it and the politeness after."""
    lead = _LEAD.match(clause.plain)
    clause = clause.part(lead.end() if lead else 0)
    tail = _TAIL.search(clause.plain, max(0, len(clause.plain) - 60))
    return replace(clause.part(0, tail.start()), tail=len(tail[0])) if tail else clause


def _pieces(sentence: Clause) -> Iterator[Clause]:
    start = 0
    for joint in _JOINT.finditer(sentence.plain):
        left = _bare(sentence.part(start, joint.start()))
        is_a_title = _CALLS_IT_A_TASK.match(sentence.plain, joint.end())
        is_english = joint["mark"] or joint["word"]
        if left.plain and not is_a_title and (not is_english or _ends_between(left, sentence.part(joint.end()))):
            yield sentence.part(start, joint.start())
            start = joint.end()
    yield sentence.part(start)


def _ends_between(left: Clause, right: Clause) -> bool:
    """Whether an English clause ends here. In "they want to wait and move the date", moving it is no order."""
    rest = right.plain
    links = _LINKS.match(rest)
    asks = bool(_OPENS_QUESTION.match(rest, links.end() if links else 0)) and not re.match(r"wh(?:o|ich)\b|is\b", rest)
    if _STANDS_ALONE.match(rest):
        return not left.is_refusal or not rest.startswith("and ")
    if _STATES_A_FIELD.match(left.plain) and _IS_OTHER_NEWS.match(rest):
        return True
    if _IS_OTHER_NEWS.match(left.plain) and _STATES_A_FIELD.match(rest) and not _REPORTS.search(left.plain):
        return True
    if _A_NAME.match(right.text):
        return False
    if rest.startswith("and "):
        is_own = (left.is_order and not left.is_refusal) or bool(_OPENS_QUESTION.match(left.plain))
        takes_the_rest = re.search(r"\b(?:remind me|reminder|task|to-?do|note|next step|forget|need to)\b", left.plain)
        return is_own and not takes_the_rest and bool(asks or _OPENS_ORDER.match(rest) or _NAMES_A_FIELD.match(rest))
    return bool(asks or _OPENS_ORDER.match(rest) or (left.is_order and _NAMES_A_FIELD.match(rest)))
