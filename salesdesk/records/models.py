"""Language models: how each is reached and what it can do, what it is asked, and what it answers."""

from decimal import Decimal
from typing import Literal

from pydantic import AwareDatetime, Field, JsonValue

from salesdesk.records.base import Note, Record
from salesdesk.records.crm import Amount, Dollars

ModelJob = Literal["read", "check", "write", "agent"]
Purpose = ModelJob | Literal["probe", "exam"]
Wire = Literal["openai", "anthropic"]
Effort = Literal["low", "medium", "high"]

WAITS_FOR_MODEL = "model"  # in place of an account, for a run that is postponed


class Abilities(Record):
    """As found by real calls."""

    schemas: bool = False  # it keeps to a JSON schema that the request carries
    tools: bool = False
    reasoning: bool = False  # it takes a setting for how long to think
    quirks: tuple[str, ...] = ()  # the adapter's own notes, such as a parameter that the server refuses


class Exam(Record):
    at: AwareDatetime
    edition: str  # a digest of the cases and prompts
    passed: bool
    cases: int
    right: int
    wrong_writes: int
    cost: Amount | None = None  # US dollars a case
    seconds: float = 0  # a case


class LanguageModel(Record):
    """It holds no key: that is in the keyring, or in the variable that `secret_env` names."""

    name: str
    url: str
    model: str
    wire: Wire | None = None  # None until registering has found out
    secret_env: str | None = None
    has_key: bool = False  # in the keyring
    abilities: Abilities = Abilities()
    effort: Effort | None = None  # None leaves it to the server
    input_price: Dollars | None = None  # for a million tokens
    output_price: Dollars | None = None
    patience: int = Field(default=180, ge=1)  # seconds for a whole reply
    exam: Exam | None = None

    @property
    def may_write(self) -> bool:
        return bool(self.exam and self.exam.passed)


class ModelChoices(Record):
    jobs: dict[ModelJob, str] = {}  # by name; a job that has none is done by the built-in code
    daily_cap: Dollars | None = Decimal(5)
    local_only: bool = False
    when_down: Literal["built_in", "wait"] = "built_in"


class Tool(Record):
    name: str
    description: str
    parameters: dict[str, JsonValue]  # a JSON schema


class ToolCall(Record):
    id: str
    name: str
    arguments: JsonValue


class Said(Record):
    """One turn of a conversation."""

    role: Literal["user", "assistant", "tool"]
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    answers: str = ""  # the id of the call whose result this is


class Prompt(Record):
    system: str
    turns: tuple[Said, ...]
    # A JSON schema for an object. Every property is required, no other is allowed, and nothing is a $ref.
    shape: dict[str, JsonValue] | None = None
    tools: tuple[Tool, ...] = ()
    longest: int = 2000  # tokens of reply, besides any thinking


class Exchange(Record):
    """One request as it went over the wire, without its key."""

    request: JsonValue
    status: int | None  # None if no reply came
    raw: str
    milliseconds: int


class Reply(Record):
    text: str = ""
    value: JsonValue = None  # the object that a `shape` asked for, not yet validated
    tool_calls: tuple[ToolCall, ...] = ()
    input_tokens: int = 0  # these three are summed over all exchanges
    output_tokens: int = 0
    cost: Amount | None = None  # where the provider states it
    counted: bool = True  # false where the server gave no usage, and the tokens are estimated
    exchanges: tuple[Exchange, ...] = ()
    problem: Note | None = None  # why there is no usable answer
    passing: bool = False  # the problem may go away: an outage, throttling, a slow reply, a key to be renewed
    wait: float = 0  # seconds that the server has asked for


class Call(Record):
    """What the gateway keeps of each call."""

    run: str  # empty outside a run, as when registering
    job: Purpose
    model: str
    at: AwareDatetime
    milliseconds: int
    digest: str  # of the model and the prompt
    reply: Reply  # with its cost, where that is known


def estimate_tokens(text: str) -> int:
    """On the high side: one a Japanese character, and one for three of English."""
    return -(-len(text.encode("utf-8", "replace")) // 3)
