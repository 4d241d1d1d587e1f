"""Whether a claim about people is a fact. It sees the claim and its source, and not how the claim was found."""

from salesdesk.checking.hearing import plain
from salesdesk.checking.wording import addresses_a_machine
from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.sentences import unwrap
from salesdesk.records.facts import DEPARTURES, Doubt, Fact
from salesdesk.records.files import Mail
from salesdesk.records.sources import Source

# These deny and suppose nothing.
_COURTESY = pattern(
    r"申し訳(?:ございません|ありません|ない)|すみません|恐れ入りますが|(?:なければ|なくては)(?:なら|なり|いけ)(?:ない|ません)"
    r"|間違いな[いく]|\bif you have any questions\b|\bin case you missed it\b|\bnot only\b"
)
_HAS_GONE = pattern(r"\bno longer (?:with|at|employed|work)|\b(?:is|are) not (?:being )?(?:monitored|read)")
_WORDING: dict[Doubt, str] = {
    "question": r"\?|(?:です|ます|ました|でしょう|ません|の)か(?:ね|な)?[。\s]*$|っけ|かどうか"
    r"|\b(?:whether|wonder\w*)\b",
    "conditional": r"\b(?:if|unless|suppos(?:e|ing)|assuming|in case|would|were to|provided that)\b|^\W*should "
    r"|もし|仮に|場合|たら(?!しい)|なら(?:ば|、)|[れけえ]ば|としても|たかった",
    "negated": r"\b(?:not|never|no longer|neither|nor|cannot|nobody|used to|denied|untrue|tb[cd]|undecided)\b|n['’]t\b"
    r"|ません|ない|なかっ|(?:では|じゃ)なく|おらず|せず|未定|未確認|誤り|撤回|取りやめ|見送",
    "hearsay": r"\b(?:rumou?r\w*|heard|hear that|apparently|might|may(?= (?:be|have|leave|take|move))|maybe|perhaps"
    r"|probably|possibly|(?:i|we) (?:think|guess|suspect|hope)|seems?|thinking (?:of|about)|considering)\b"
    r"|らしい|かも|噂|うわさ|たぶん|多分|おそらく|恐らく|ようです|ようだ|みたい|と思|可能性|と聞[いき]"
    r"|(?:退職|異動)を(?:検討|考え)",
}
_DOUBTS = {doubt: pattern(words) for doubt, words in _WORDING.items()}
_LEAD_IN = 300  # characters before the quote, within its paragraph


def checked(claim: Fact, source: Source) -> Fact:
    """The claim with its status. One that is held back is kept, with the reason, and is never shown as a fact."""
    if doubt := _doubt(claim, source):
        return claim.but(status="held", doubt=doubt)
    if isinstance(source.content, Mail) and source.content.automatic:
        is_their_own = claim.relation == "left" and claim.who.email == source.content.sender.email
        return claim.but(status="unconfirmed" if is_their_own else "held", doubt="automatic")
    if claim.evidence.side == "them" and claim.who.ours and claim.relation in DEPARTURES:
        return claim.but(status="held", doubt="outsider")  # a customer cannot say which of us has gone
    return claim.but(status="unconfirmed") if claim.relation == "does" and claim.who.is_a_lone_word else claim


def _doubt(claim: Fact, source: Source) -> Doubt | None:
    evidence, text, placement = claim.evidence, source.text, source.placement
    if evidence.source != source.id or not evidence.quote.strip() or evidence.quote not in text:
        return "no_quote"
    mail = source.content if isinstance(source.content, Mail) else None
    if not placement or placement.author == "lookalike" or (mail and (mail.authentication_failed or mail.draft)):
        return "forged"
    if placement.author == "stranger" and not placement.by_hand:
        return "outsider"
    start = text.index(evidence.quote)
    lead_in = text[max(0, start - _LEAD_IN) : start].rpartition("\n\n")[2]
    if addresses_a_machine(plain(lead_in + evidence.quote)):
        return "order"
    if claim.relation == "attended":  # its quote is a list, or whatever they happened to say first
        return None
    said = _COURTESY.sub(" ", plain(unwrap(evidence.quote)))
    said = _HAS_GONE.sub(" ", said) if claim.relation == "left" else said
    return next((doubt for doubt, words in _DOUBTS.items() if words.search(said)), None)
