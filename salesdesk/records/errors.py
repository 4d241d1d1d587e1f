"""Failures that a person can mend. Anything else is a bug and keeps its traceback."""

from typing import Self

from salesdesk.records.base import Note, note


class Problem(Exception):
    """An expected failure. Its translated sentence gives the cause and the next step."""

    def __init__(self, key: str, /, **values: str | int) -> None:
        super().__init__(key, values)
        self.note = note(key, **values)

    @classmethod
    def saying(cls, why: Note) -> Self:
        """Not for the kinds that take other arguments."""
        return cls(why.key, **why.values)


class Damaged(Problem):
    """The database cannot be read. Whoever tells the person names a backup to go back to."""

    def __init__(self, file: object, cause: str) -> None:
        super().__init__("workspace.damaged", file=str(file), cause=cause)
        self.cause = cause


class WrongCall(Problem):
    """The request itself is malformed: an unknown field, or a value that the field cannot hold."""


class Declined(Problem):
    """A CRM has turned a call down, or has not kept the value. Trying the same again would not help."""


class Waiting(Problem):
    """A person's request is kept, and is done once its account is back."""


class Cancelled(Problem):
    """The person has stopped their request before it wrote anything."""


class AccountProblem(Problem):
    """Work that meets one waits for the account."""

    account: str = ""  # the core fills these in
    after_a_write: bool = False  # one was tried, so it is not tried again at once
    nothing_sent: bool = False  # it came before the write, which has therefore provably failed


class SignInNeeded(AccountProblem):
    """An account stays out of reach until the person signs in again, or an administrator consents."""


class Unavailable(AccountProblem):
    """A server is out of reach, failing or throttling. The same call may work later."""

    seconds: float = 0  # that the server has asked us to wait

    def after(self, seconds: float) -> Self:
        self.seconds = seconds
        return self


class ModelTrouble(Problem):
    """A language model has given no usable answer."""

    def __init__(self, why: Note, *, passing: bool = False, seconds: float = 0) -> None:
        super().__init__(why.key, **why.values)
        self.passing = passing  # asking again later may help
        self.seconds = seconds


class Unreadable(Problem):
    """A file cannot be read. Whoever holds the path names the file; the sentence gives only the cause."""


def cause_of(error: BaseException) -> str:
    """The system's own words, or else the error's type. Never its message, which may quote a customer."""
    return getattr(error, "strerror", None) or type(error).__name__
