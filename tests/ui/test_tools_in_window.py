"""A model's permissions, limits and skills, from Settings."""

from decimal import Decimal

from PySide6.QtCore import Qt

from salesdesk.records.tools import Budget


def test_permissions_are_saved_without_undoing_one_set_elsewhere_meanwhile(me):
    me.go("settings")
    me.click("Permissions…")
    me.click("Ask me", me.top.permissions["write_draft"])
    me.click("Off", me.top.permissions["search"])
    me.desk.tools.set({"add_task": "deny"})
    me.click("Save")
    chosen = {card.name: card.permission for card in me.desk.tools.all() if card.permission != "allow"}
    assert chosen == {"write_draft": "ask", "search": "deny", "add_task": "deny"}

    me.click("Permissions…")
    assert me.top.permissions["search"].value == "deny"
    assert all(tabs.isVisible() for tabs in me.top.permissions.values())


def test_a_refused_limit_is_named_and_none_is_saved_until_it_is_mended(me):
    me.go("settings")
    me.click("Limits…")
    fields = me.top.fields
    me.type(fields["dollars"], "２．５")
    me.type(fields["steps"], "500")
    me.press(fields["dollars"], Qt.Key.Key_Return)
    assert me.top.error.text().startswith("Turns cannot be “500”.")
    assert "How often the model is asked, from 1 to 200 times." in me.texts()
    assert me.top.focusWidget() is fields["steps"]
    assert me.desk.tools.budget == Budget()

    me.enter(fields["steps"], "30")
    assert me.desk.tools.budget == Budget(steps=30, dollars=Decimal("2.5"))
    assert any(text.startswith("One job may take 30 turns") for text in me.texts(me.page.tools))


def test_skills_are_listed_with_ones_own_and_any_that_was_skipped(me):
    for name, text in (("handover", "---\nname: handover\ndescription: <b>当社の</b>引き継ぎ\n---\n"), ("broken", "")):
        (folder := me.desk.home / "skills" / name).mkdir(parents=True)
        (folder / "SKILL.md").write_text(text, encoding="utf-8")
    me.go("settings")
    me.click("Skills…")
    texts = me.texts()
    assert texts[1].startswith("The skill broken was skipped. Its SKILL.md must start")
    assert texts[2:7] == [
        "follow-up",
        "Drafts a thank-you, a reply or a reminder to a customer.",
        "handover",
        "Yours",
        "<b>当社の</b>引き継ぎ",
    ]
