"""Times of day to choose among."""

from datetime import time

from ui.session import Session


def half_hours(session: Session, *also: time) -> dict[str, str]:
    """The labels of a `Choice`, with the stored times in `also`, which may lie between them."""
    now, times = session.desk.settings.now, {time(hour, minute) for hour in range(24) for minute in (0, 30)}
    return {str(at): session.words.time(now.replace(hour=at.hour, minute=at.minute)) for at in sorted(times | {*also})}
