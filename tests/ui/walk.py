"""A walk through every view and dialog of the window, for the tests of what must hold everywhere."""

from functools import partial

from docx import Document
from PySide6.QtWidgets import QAbstractButton, QApplication

from salesdesk.records.asking import Pointer
from salesdesk.records.proposals import Kind
from tests.crm.team import DEAL, rig_of
from ui import commands
from ui.accounts.cards import SkippedDialog
from ui.accounts.connecting import SignInDialog, connect_account
from ui.accounts.request import RequestDialog
from ui.asking.panel import open_panel, panel_in
from ui.asking.routines import RoutineDialog
from ui.changes.batch import ChangesDialog
from ui.changes.dialogs import AnswerDialog, CommentDialog
from ui.crm.connecting import connect_crm
from ui.crm.mapping import open_mapping
from ui.crm.moving import MoveDialog
from ui.deals.facts import FactDialog, PersonDialog
from ui.deals.forgetting import forget
from ui.deals.new import NewDealDialog
from ui.deals.people import add_contact, add_task
from ui.documents.listing import LinkDialog
from ui.documents.places import open_document
from ui.kit.buttons import Tabs
from ui.kit.dialog import confirm
from ui.meetings.card import prepare, show_card
from ui.models.adding import add_model
from ui.models.cards import AdjustDialog
from ui.models.tools import LimitsDialog, PermissionsDialog, show_skills
from ui.playbook.accounts import show_account
from ui.playbook.editor import LessonEditor
from ui.playbook.sharing import ShareDialog
from ui.rules.dialogs import ImproveDialog, preview_import, show_history
from ui.rules.editor import RuleEditor
from ui.shell.first_run import FirstRun
from ui.shell.keys import show_keys
from ui.sources.filing import FilingDialog
from ui.sources.importing import ImportDialog
from ui.sources.reader import SourceDialog
from ui.today.drafts import DraftDialog
from ui.traces.digest import show_digest
from ui.traces.run import show_trace


def first_run(me):
    """Each of these yields a name and the window that now shows it."""
    step, words = me.window, me.session.words
    for field, text in zip(me.window.findChild(FirstRun).fields.values(), ("佐藤", "m@aoba.example"), strict=False):
        me.type(field, text)
    for number, button in enumerate(("ui.first.next", "ui.first.approve"), 1):
        yield f"first run {number}", step
        me.click(words(button))
    yield "first run 3", step


def views(me, folder):
    session, desk = me.session, me.desk
    for view in commands.VIEWS:
        me.go(view)
        yield from _with_tabs(me, view)
    meeting = next(each for each in desk.meetings.coming() if each.deal)
    me.go("deals", meeting.deal)
    yield from _with_tabs(me, "deal")

    open_panel(session, me.window, None, "")
    me.enter(panel_in(me.window).field, desk.deals.get(meeting.deal).name + "?")
    yield "ask panel", me.window
    panel_in(me.window).close()

    proposal = Document()
    proposal.add_heading("ご提案 Proposal")
    proposal.add_paragraph("合計は480万円です。 The total is $24,000.")
    proposal.save(path := folder / "提案書.docx")
    me.run(desk.documents.link(path, meeting.deal))
    open_document(session, str(path))
    me.settle()
    yield "document", me.window
    me.run(prepare(session, meeting.id))
    yield "outline", me.window
    show_card(session, meeting.id)
    me.settle()
    yield "card", session.floating[meeting.id]
    session.floating[meeting.id].close()


def dialogs(me, folder):
    desk = me.desk
    deal, cards = desk.deals.all()[0], desk.changes.newest()
    card = next(card for card in cards if card.quotes and card.change.kind is Kind.AMOUNT)
    source, rules = card.quotes[0].source, desk.rules.starters()
    (sheet := folder / "deals.csv").write_text("Deal,Company,Stage\n検査,北斗精機,保留\n", encoding="utf-8")
    model = me.run(desk.models.add("able", url="https://models.example/v1", model="any", settings={})).model
    (team := folder / "team").mkdir()
    me.run(desk.sharing.use_folder(team))
    lesson, person = me.run(desk.playbook.write("Ask who signs.")), next(iter(desk.map.people(deal.id)))
    yield from _opened(me, "crm", connect_crm)
    with rig_of("workbook", folder) as book:
        book.add("deal", name="検査システム", company=book.add("company", name="北斗精機"), **DEAL)
        given = {"open_browser": None} | book.sign_in()
        account = me.run(desk.accounts.connect(given.pop("service"), **given)).account.id
        openers = {
            "keys": show_keys,
            "new deal": NewDealDialog,
            "task": lambda s: add_task(s, deal.id),
            "contact": lambda s: add_contact(s, deal.company),
            "customer": lambda s: show_account(s, deal.company),
            "confirm": lambda s: confirm(s, deal.name, deal.name, s.words("ui.delete"), print),
            "changes": lambda s: ChangesDialog(s, deal.name, cards[:5]),
            "answer": lambda s: AnswerDialog(s, card),
            "comment": lambda s: CommentDialog(s, card.change.id),
            "trace": lambda s: show_trace(s, card.change.id),
            "digest": show_digest,
            "source": lambda s: SourceDialog(s, source),
            "filing": lambda s: FilingDialog(s, [desk.sources.get(source)]),
            "import": lambda s: ImportDialog(s, sheet, add_as_document=print),
            "draft": lambda s: DraftDialog(s, desk.drafts.all()[0].id),
            "link": lambda s: LinkDialog(s, str(sheet)),
            "lesson": LessonEditor,
            "share": lambda s: ShareDialog(s, lesson),
            "person": lambda s: PersonDialog(s, deal.id, person),
            "fact": lambda s: FactDialog(s, deal.id, person, None),
            "forget": lambda s: forget(s, deal.company),
            "routine": lambda s: RoutineDialog(s, deal.name, Pointer()),
            **{f"rule {rule.kind}": partial(RuleEditor, rule=rule) for rule in rules},
            "history": lambda s: show_history(s, Kind.AMOUNT),
            "imported rules": lambda s: preview_import(s, [rule.but(mode="off") for rule in rules]),
            "improve": ImproveDialog,
            "add model": add_model,
            "adjust model": lambda s: AdjustDialog(s, model),
            "permissions": PermissionsDialog,
            "limits": LimitsDialog,
            "skills": show_skills,
            "account": connect_account,
            "request": lambda s: RequestDialog(s, "microsoft", {}),
            "sign in": lambda s: SignInDialog(s, account),
            "skipped": lambda s: SkippedDialog(s, account),
            "mapping": open_mapping,
            "move": lambda s: MoveDialog(s, desk.crm.current, back=print),
        }
        for name, show in openers.items():
            yield from _opened(me, name, show)


def _opened(me, name, show):
    me.session.do(partial(show, me.session))
    me.settle()
    assert QApplication.activeModalWidget(), (name, me.told)
    yield from _with_tabs(me, name)
    me.top.reject()
    me.settle()


def _with_tabs(me, name):
    yield name, me.top
    if name.startswith(("rule ", "settings", "permissions")):
        return  # their tabs change a setting, and show nothing new
    if tabs := next((tabs for tabs in me.top.findChildren(Tabs) if tabs.isVisible()), None):
        for number, tab in enumerate(tabs.findChildren(QAbstractButton)[1:], 2):
            tab.click()
            me.settle()
            yield f"{name} {number}", me.top
