import pytest

from salesdesk.intake.chats import chat_id
from tests.connectors.slack.stand_in import slack_stand_in
from tests.keyrings import keyring  # noqa: F401


class Reader:
    """An office that reads a Slack, by its API or by its exports."""

    def __init__(self, office, slack, route):
        self.office, self.slack, self.route = office, slack, route

    async def connect(self, **choices):
        accounts = self.office.desk.accounts
        return await accounts.connect(
            "slack", url=self.slack.url, password=self.slack.token, open_browser=None, **choices
        )

    async def read(self, route=None):
        route = route or self.route
        if route != "api":
            name = f"export-{next(self.office.numbers)}{'.zip' if route == 'zip' else ''}"
            return await self.office.deliver(self.slack.export(self.office.folder / name))
        if not self.office.desk.accounts.all():
            await self.connect()
        return await self.office.deliver()

    def source(self, ts, channel="C1"):
        return self.office.store.sources.get(chat_id(channel, ts))

    def found(self, words):
        return sorted(hit.source.content.text for hit in self.office.desk.sources.search(words))

    def deal_of(self, ts, channel="C1"):
        return [self.office.desk.deals.get(part.deal).name for part in self.source(ts, channel).placement.parts]


@pytest.fixture
def slack():
    with slack_stand_in() as slack:
        yield slack


@pytest.fixture
def reader(office, slack, keyring):  # noqa: F811
    return Reader(office, slack, "api")


@pytest.fixture(params=["api", "zip"])
def either(request, reader):
    reader.route = request.param
    return reader


def stored_chats(store, *, after=0):
    """In the order of storing. A message that is edited or deleted is stored anew, so it is given again."""
    ids = store.db.column("SELECT id FROM sources WHERE kind = 'chat' AND number > ? ORDER BY number", after)
    return [store.sources.get(id_) for id_ in ids]
