"""What the person lets a model's tools do, and how much one job may spend."""

from decimal import Decimal
from typing import Literal

from pydantic import Field

from salesdesk.records.base import Record
from salesdesk.records.crm import Dollars

TOOL_CHOICES = "tool_choices"  # their name among the settings

Permission = Literal["allow", "ask", "deny"]  # from the mildest to the strictest


class Budget(Record):
    steps: int = Field(default=20, ge=1, le=200)  # turns of the model
    calls: int = Field(default=15, ge=1, le=200)  # of any one tool
    seconds: int = Field(default=600, ge=1)
    dollars: Dollars = Decimal(1)
    context: int = Field(default=24_000, ge=2000)  # tokens of conversation, past which old results are set aside


class ToolChoices(Record):
    permissions: dict[str, Permission] = {}  # by tool; any other is allowed
    budget: Budget = Budget()
