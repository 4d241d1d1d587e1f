"""Tells news of a deal, which is kept as a note, from requests that only a language model can meet."""

from salesdesk.agent.builtin.clauses import Clause
from salesdesk.grammar.patterns import pattern

_TALK = r"(?:電話|通話|架電|商談|訪問|打ち?合わ?せ|会議|面談|tel|mtg)"
_KEEP = (
    r"(?:(?:メモ|記録)(?:して|しといて|っといて)?|(?:メモ|記録|ノート|履歴)[にを]"
    r"(?:残して|残しといて|追加(?:して)?|入れて|書いて)|残しといて|覚えて|覚えといて)"
)
_OPENS = pattern(
    r"(?:(?:add|make|take|log|leave|save|record) (?:an? |this )?(?:quick |call )?note(?: that| saying|[:,])?"
    r"|(?:note|record|log|remember) that"
    r"|(?:note|jot) down(?: that)?|(?:call |meeting |quick )?(?:notes?|memo|log|update|news) ?[:,-]|fyi\b[:,]?"
    r"|for the record[:,]?|note(?! to)"
    rf"|{_TALK}?(?:メモ|記録|報告)(?:を?(?:追加|残して|して))?[:、 ]|【{_TALK}?メモ】) *(?=\S)"
)
_IS_A_CALL = pattern(
    r"(?:log (?:a |my |the )?)?(?:phone )?(?:call|meeting|chat|visit|lunch|catch-?up)(?: notes?)?"
    r"(?: (?:with|from|w/|at)\b[^:]{1,40})?:"
    r"|(?:i |we |just )*(?:(?:spoke|talked|met) (?:to|with)|called|rang|got off|had a (?:call|chat|meeting))\b"
    r"|call with\b"
    rf"|[^:、。]{{0,16}}(?:{_TALK}|来社)(?::|(?:あり|にて|で|した|しました)[:、])"
)
_CLOSES = pattern(
    rf"、?(?:[とを]|って|という(?:こと|の)を?|ことを?|旨を?)、?{_KEEP}$|^(?:これを?)?{_KEEP}$|[、 ]{_KEEP}$"
)
_REPORTED = pattern(
    r"\b(?:says|(?<=. )say|said|told (?:me|us)|confirmed|mentioned|according to|heard)\b|とのこと|そうです|だそう"
    r"|らしい|と言われ|と言って(?:た|いた|いました)$"
)
_OF_OTHERS = pattern(
    r"(?:they|he|she|their \w+|the (?:customer|client))\b"
    r"|(?:先方|お客様|顧客|相手|[^、を]{1,8}(?:さん|様|[部課社]長))(?:[はが]|から|より)"
)
_A_CHORE = pattern(r"タスク|宿題|to ?do|リマインド|追加|登録|見直|準備")
_STATES = pattern(
    r"\b(?:is|are|was|were|has|have|had|will|won't|can't|wants?|needs?|\w{3,}ed|won|lost|left|sent|got|went|came|gave"
    r"|took|met|froze|chose|cut"
    r"|joins?|likes?|prefers?|expects?|plans?|thinks?|loves?|starts?|signs?|leaves?|coming|joining|going|leaving)\b"
    r"|\w'(?:re|ve|ll|m)\b|\b(?:he|she|it)'s\b"
    r"|^(?:they|their|he|she|decision|budget|no budget)\b"
    r"|(?:[たるすいだず]|ません|ので|から|けど|そう|こと|予定|見込み|合意|決定|確定|内定|内示|承認|了承|延期|中止|保留"
    r"|参加|同席|希望|済み?|あり|なし|[中了]|凍結|異動|退職|受領|好評|帰り|訪問|来社|電話|難航|不在|変更に|で、?"
    r"|あって)$"
)
_WISHES = pattern(
    r"^(?:i|we)(?:'d| would)? (?:want|need|like)\b|^(?:this|that|it|these)\b|^(?:これ|ここ|この(?!案件|商談|件))"
    r"|(?:たい|ほしい|なさい)(?:です)?$"
)
_HAS_A_SUBJECT = pattern(
    r"^(?:i|we|it|this|that|these|those|there|the|our|my)\b.* |(?:です|ます|ました|[だた]|ので|から|けど|古い|違う)$"
)
_WANTS = pattern(r"\b(?:want|need|like|should|must|could|ought|too)s?\b|たい|ほしい|欲しい|なさい|すぎ|必要")
_SENDS = pattern(
    r"^(?:send|e-?mail|mail|forward|post|text|message|slack|invite|shoot|fire off)\b"
    r"|(?:(?:送信|送付|転送|メール|投稿|招待)(?:して|しといて)?|(?:送っ|おくっ)(?:て|といて)|メール.{0,3}出して)$"
)
_CRAFTS = pattern(
    r"^(?:re-?(?:write|word|phrase)|summari[sz]e|sum up|translate|write|draft|compose|polish|proofread|improve|tidy"
    r"|simplify|expand"
    r"|suggest|recommend|advise|brainstorm|analy[sz]e|reply|respond|help|come up|turn|tl;?dr)\b"
    r"|\b(?:(?:how|what) (?:should|could|can|shall) (?:i|we)|how do (?:i|we)|what would you"
    r"|do you (?:think|suggest|recommend)|advice|ideas?|best way|chances|summary|gist)\b"
    r"|(?:要約|翻訳|[英和]訳|添削|校正|推敲|リライト|分析|アドバイス)(?:して|しといて|を|は)?$"
    r"|(?:まとめ|書い|考え|訳し|書き直し|言い換え)(?:て|といて)$"
    r"|どう.{0,8}(?:たら|れば|べき|思)|(?:何|なに|なんと|なんて).{0,8}(?:たら|れば)(?:いい|良い|よい)|[りい]方を?教え"
    r"|コツ|勝ち目|勝算|戦略|作戦"
)
_SHORTEST = 4


def noted(clause: Clause) -> Clause | None:
    """The news in a clause that calls itself a note, without the words that say so."""
    if _IS_A_CALL.match(clause.plain):
        return clause
    if opens := _OPENS.match(clause.plain):
        return clause.part(opens.end())
    closes = _CLOSES.search(clause.plain)
    return clause.part(0, closes.start()) if closes and not clause.is_refusal else None


def is_reported(clause: Clause) -> bool:
    """What somebody else says or wants is news, and no order, even where it denies something."""
    if clause.is_question:
        return False
    if _OF_OTHERS.match(clause.plain) and not _A_CHORE.search(clause.plain):
        return bool(_REPORTED.search(clause.plain)) or not (clause.is_supposed or needs_a_model(clause))
    return bool(_REPORTED.search(clause.plain)) and not clause.is_order


def is_news(clause: Clause) -> bool:
    plain = clause.plain
    is_statement = _STATES.search(plain) and not _WISHES.search(plain) and not clause.is_order
    return bool(is_statement) and len(plain) >= _SHORTEST and not needs_a_model(clause)


def is_remark(clause: Clause) -> bool:
    """It has a subject and wishes for nothing, so nothing in it is left undone."""
    return bool(_HAS_A_SUBJECT.search(clause.plain)) and not _WANTS.search(clause.plain)


def asks_to_send(clause: Clause) -> bool:
    return bool(_SENDS.search(clause.plain))


def needs_a_model(clause: Clause) -> bool:
    return bool(_CRAFTS.search(clause.plain))
