"""Whether a proposal is about this customer, and comes from someone whose word counts."""

import re

from salesdesk.checking.hearing import Hearing, Objections, plain, refuted, unsure
from salesdesk.checking.wording import addresses_a_machine
from salesdesk.intake.domains import looks_like
from salesdesk.intake.names import company_key
from salesdesk.records.crm import Deal
from salesdesk.records.files import Mail
from salesdesk.records.proposals import Kind

_AWAY = re.compile(
    r"\b(?:i am|i'm) (?:currently |now )?"
    r"(?:out of (?:the )?office|away|absent|on (?:\w+ )?(?:leave|holiday|vacation))\b"
    r".{0,300}?(?:not (?:being )?(?:monitored|forwarded|read)|(?:no|limited) access|on my return|urgent)"
    r"|this is an automat(?:ed|ic) (?:reply|response|message)"
    r"|\b(?:won't|will not|not) (?:be )?(?:check|read|pick|monitor|answer)\w* (?:up )?(?:my )?(?:e-?mails?|messages)"
    r"|自動(?:的に|で|にて)?お?(?:返信|返し|送り|応答|送信|配信)(?:です|され|して|メール)|(?:不在|休暇|出張).{0,150}?お急ぎの(?:場合|方|ご用)",
    re.DOTALL,
)
_ABSENT = re.compile(
    r"\b(?:away|(?<!it )(?<!that )(?:out|off)|on (?:\w+ )?leave|closed)\b[^.]{0,30}\b(?:through|until|till)\b"
    r"|まで[^。]{0,12}(?:不在|休[暇業み])"
)
_NAME_WORD = re.compile(r"[a-z]{4,}|[ァ-ー一-鿿]{3,}")


def target(hearing: Hearing) -> Objections:
    proposal, situation = hearing.proposal, hearing.situation
    record = proposal.after if isinstance(proposal.after, dict) else {}
    deals = [proposal.deal, record.get("deal"), proposal.place.id if proposal.place.record is Kind.DEAL else None]
    own = [None, *(deal.id for deal in situation.deals)]
    if any(deal not in own for deal in deals) or record.get("company") not in (None, situation.company.id):
        yield refuted("other_customer", customer=situation.company.name)
    if not proposal.place.field and record.get("id") != proposal.place.id:
        yield refuted("malformed")


def sender(hearing: Hearing) -> Objections:
    """Every quoted mail must be a person's own, from where it claims to come."""
    situation, logged = hearing.situation, hearing.proposal.kind is Kind.ACTIVITY
    for source in {quote.source.id: quote.source for quote in hearing.quotes}.values():
        mail, placement = source.content, source.placement
        if not isinstance(mail, Mail) or placement is None:
            continue
        address = mail.sender.email
        if mail.draft:
            yield refuted("never_sent")
        if mail.automatic or (not logged and _AWAY.search(plain(mail.text[:600]))):
            yield refuted("automatic")
        corrects = len({quote.source.id for quote in hearing.quotes}) > 1  # no away message refers to what we said
        if hearing.proposal.place.field and not corrects and _ABSENT.search(plain(mail.text[:200])):
            yield unsure("may_be_automatic")
        if placement.by_hand and logged:
            continue
        if mail.authentication_failed:
            yield refuted("forged", sender=address)
        directory = hearing.directory
        known = directory.employers(address) or directory.resold_by(address) or directory.is_ours(address)
        imitates = not known and any(looks_like(mail.sender.domain, domain) for domain in situation.domains)
        if imitates or placement.author == "lookalike":
            yield (unsure if placement.by_hand else refuted)("look_alike", sender=address)
        elif not known and not logged and not placement.by_hand and hearing.proposal.kind is not Kind.CONTACT:
            yield unsure("outsider", sender=address, customer=situation.company.name)


def orders(hearing: Hearing) -> Objections:
    if any(addresses_a_machine(quote.lead_in) for quote in hearing.quotes):
        yield refuted("order_to_assistant")


def right_deal(hearing: Hearing) -> Objections:
    """The quote must not name another of the customer's deals while leaving this one out."""
    situation, deal = hearing.situation, hearing.deal
    text = plain(hearing.quotes[0].text)
    for other in situation.deals:
        if other is deal or other.stage.closed:
            continue
        own, others = (_words(each, situation.company.name) for each in (deal, other))
        if any(word in text for word in others - own) and not any(word in text for word in own - others):
            yield unsure("other_deal", deal=other.name)


def _words(deal: Deal, company: str) -> set[str]:
    customer = company_key(company) + plain(company)
    return {word for word in _NAME_WORD.findall(plain(deal.name)) if word not in customer}
