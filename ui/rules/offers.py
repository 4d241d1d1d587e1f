"""A rule that salesdesk suggests, on Today and among the rules."""

from ui.kit.rows import Press
from ui.session import Session
from ui.today.faces import Face, FacedRow


def offer_row(session: Session, id_: str, title: str, why: str, sentence: str) -> FacedRow:
    words, row = session.words, FacedRow(session, title)

    def take() -> None:
        session.desk.learning.take_offer(id_)
        session.tell(words("ui.told.approved"))

    row.offer(accept=take, decline=lambda: session.desk.learning.decline_offer(id_))
    buttons = [Press("accept", "primary", words("ui.rules.take")), Press("decline", "quiet")]
    return row.wear(Face("card", "offer", title, lead=[sentence], notes=[why], buttons=buttons))
