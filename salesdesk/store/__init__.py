"""The workspace's SQLite database."""

from collections.abc import Callable
from pathlib import Path

from salesdesk.records.policy import Policy
from salesdesk.store.accounts import Accounts, DraftCopies, RemoteItems
from salesdesk.store.changes import Changes
from salesdesk.store.chats import Chats
from salesdesk.store.check_ins import CheckIns
from salesdesk.store.crm import Records
from salesdesk.store.database import Database
from salesdesk.store.documents import Documents, Snapshots
from salesdesk.store.facts import Facts
from salesdesk.store.files import SeenFiles
from salesdesk.store.forgotten import Forgotten
from salesdesk.store.ledger import Ledger
from salesdesk.store.lessons import Lessons, Pages
from salesdesk.store.links import Links
from salesdesk.store.models import Calls, Registry
from salesdesk.store.news import News
from salesdesk.store.outlook import Outlook
from salesdesk.store.own_mails import OwnMails
from salesdesk.store.policy import current_policy
from salesdesk.store.routines import Routines
from salesdesk.store.rules import FeedbackLog, Rules
from salesdesk.store.runs import Runs
from salesdesk.store.settings import Settings
from salesdesk.store.sources import Sources
from salesdesk.store.team import Team


class Store:
    """Every table but the writing side of the built-in CRM, which only the road to a write is given."""

    def __init__(self, home: Path, policy: Callable[[], Policy] = current_policy) -> None:
        self.home = home
        self.policy = policy
        self.db = Database(home)
        self.settings = Settings(self.db)
        self.forgotten = Forgotten(self.db)
        self.team = Team(self.db, self.forgotten)
        self.records = Records(self.db)
        self.lessons = Lessons(self.db)
        self.pages = Pages(self.db)
        self.facts = Facts(self.db)
        self.links = Links(self.db)
        self.chats = Chats(self.db)
        self.sources = Sources(self.db)
        self.files = SeenFiles(self.db)
        self.documents = Documents(self.db)
        self.snapshots = Snapshots(self.db)
        self.check_ins = CheckIns(self.db)
        self.own_mails = OwnMails(self.db)
        self.news = News(self.db)
        self.outlook = Outlook(self.db)
        self.accounts = Accounts(self.db)
        self.remote_items = RemoteItems(self.db)
        self.draft_copies = DraftCopies(self.db)
        self.changes = Changes(self.db)
        self.ledger = Ledger(self.db)
        self.rules = Rules(self.db, policy)
        self.feedback = FeedbackLog(self.db)
        self.models = Registry(self.db, policy)
        self.calls = Calls(self.db)
        self.runs = Runs(self.db)
        self.routines = Routines(self.db)
