"""Mail from a server through the whole loop, and drafts back to it."""

from datetime import timedelta

from salesdesk.loop.accounts import COUNT_EVERY, EVERY
from salesdesk.loop.adoption import SENDING_TAKES
from salesdesk.records.accounts import Listing
from salesdesk.records.changes import Status
from salesdesk.records.errors import Unavailable
from salesdesk.writing.drafts import DraftReader
from tests.accounts.scenes import OURS, alerts, deliver, draft_change, saved, titles, watching
from tests.office import WEBB


async def test_a_mail_changes_the_crm_and_leaves_a_threaded_draft_that_undo_takes_away(live, mailbox):
    deliver(live, mailbox)
    await live.desk.run_once()
    (draft,) = live.desk.drafts.all()
    assert live.deal.amount == 4_200_000
    assert [(each.key, each.answers) for each in saved(mailbox)] == [(draft.id, "1@mail.example")]
    await live.desk.run_once()
    assert (len(saved(mailbox)), alerts(live), live.rule("draft").rate.corrected) == (1, [], 0)
    change = draft_change(live)
    await live.desk.changes.undo(change.id)
    assert saved(mailbox) == []
    await live.desk.changes.redo(change.id)
    assert len(saved(mailbox)) == 1


async def test_a_time_out_after_a_create_ends_in_exactly_one_draft(live, mailbox):
    deliver(live, mailbox)
    mailbox.lose_next_reply()
    await live.desk.run_once()
    assert (draft_change(live).status, live.deal.amount) == (Status.UNKNOWN, 4_200_000)
    await live.desk.run_once()
    assert (draft_change(live).status, len(saved(mailbox)), alerts(live)) == (Status.APPLIED, 1, [])


async def test_an_edited_draft_is_never_replaced_or_deleted(live, mailbox):
    deliver(live, mailbox)
    await live.desk.run_once()
    change = draft_change(live)
    mailbox.edit_draft(saved(mailbox)[0], "自分の言葉で書き直しました。")
    deliver(live, mailbox, "納期も教えていただけますか。", References="<1@mail.example>")
    await live.desk.run_once()
    await live.desk.changes.undo(change.id)
    await live.desk.run_once()
    assert [draft.body for draft in live.desk.drafts.all()] == ["自分の言葉で書き直しました。"]
    await live.desk.drafts.discard(change.place.id)
    assert len(saved(mailbox)) == 1


async def test_an_answer_sent_elsewhere_withdraws_the_draft_and_prevents_another(live, mailbox):
    deliver(live, mailbox)
    await live.desk.run_once()
    deliver(live, mailbox, "納期も教えていただけますか。", References="<1@mail.example>")
    deliver(live, mailbox, "承知しました。", folder="sent", References="<1@mail.example> <2@mail.example>", **OURS)
    await live.desk.run_once()
    assert (saved(mailbox), live.rule("draft").rate.corrected) == ([], 0)


async def test_an_expired_cursor_loses_and_doubles_nothing(live, mailbox):
    deliver(live, mailbox, "一通目です。", subject="1")
    await live.desk.run_once()
    deliver(live, mailbox, "二通目です。", subject="2")
    mailbox.expire_cursors()
    await live.desk.run_once()
    assert (titles(live), len(live.desk.deals.activities()), alerts(live)) == (["1", "2"], 2, [])


async def test_a_revoked_account_says_so_and_stops_no_other(live, mailbox, connect):
    other = connect("imap")
    deliver(live, other, subject="other")
    mailbox.revoke()
    await live.desk.run_once()
    assert (titles(live), len(saved(other))) == (["other"], 1)
    ((kind, reason),) = alerts(live)
    assert kind == "account"
    assert "Sign in again" in reason


async def test_a_newer_mail_of_the_thread_leaves_one_live_draft(live, imap):
    deliver(live, imap)
    await live.desk.run_once()
    deliver(live, imap, "納期も教えていただけますか。", References="<1@mail.example>")
    await live.desk.run_once()
    assert [each.answers for each in saved(imap)] == ["2@mail.example"]


async def test_the_persons_own_draft_and_the_daily_cap_each_prevent_one(live, imap):
    live.desk.settings.update(drafts_a_day=1)
    imap.save_draft(live.mail("書きかけ", In_Reply_To="<2@mail.example>", **OURS).read_bytes())
    for _ in range(3):
        deliver(live, imap, "資料をお送りいただけますか。")
    await live.desk.run_once()
    assert sorted(each.answers for each in saved(imap)) == ["2@mail.example", "3@mail.example"]
    reasons = [change.reason.key for change in live.store.changes.having(Status.REJECTED)]
    assert reasons == ["accounts.own_draft", "accounts.enough_drafts"]


async def test_a_draft_that_is_sent_is_no_correction_but_one_that_is_thrown_away_is(live, imap):
    for _ in range(2):
        deliver(live, imap, "資料をお送りいただけますか。")
    deliver(live, imap, "Could you send me the brochure?", sender="Dana Webb <dana@larkfield.example>")
    await live.desk.run_once()
    for each in saved(imap)[::2]:
        imap.connection.writers.drafts.delete_draft(each)
    await live.desk.run_once()
    deliver(live, imap, "お送りします。", folder="sent", References="<1@mail.example>", **OURS)
    await live.desk.run_once()
    assert live.rule("draft").rate.corrected == 0
    live.now += SENDING_TAKES
    await live.desk.run_once()
    assert live.rule("draft").rate.corrected == 1


async def test_an_outage_holds_up_only_the_draft(live, imap):
    deliver(live, imap)
    await live.desk.accounts.retry(imap.account.id)
    imap.kill_server()
    await live.desk.run_once()
    assert live.deal.amount == 4_200_000
    assert [kind for kind, _ in alerts(live)] == ["account"]
    imap.start_server()
    await live.desk.run_once()
    assert (len(saved(imap)), alerts(live)) == (1, [])
    imap.kill_server()
    receipts = await live.desk.changes.undo_all()
    assert live.deal.amount == 4_800_000
    assert [each.why.key for each in receipts if each.result == "failed"] == ["accounts.unreachable"]


async def test_an_account_out_of_reach_stops_no_other_redo(live, imap, monkeypatch):
    def out_of_reach(*_):
        raise Unavailable("accounts.not_synced")

    deliver(live, imap)
    await live.desk.run_once()
    later = await live.receive("お見積書をお送りいただけますでしょうか。", sender=WEBB)
    await live.desk.changes.undo_all()
    with monkeypatch.context() as patch:
        patch.setattr(DraftReader, "read", out_of_reach)
        receipts = await live.desk.changes.redo_all()
    assert {live.store.changes.get(each.change).kind for each in receipts if each.result == "failed"} == {"draft"}
    assert (live.deal.amount, live.status(later["activity"]), saved(imap)) == (4_200_000, Status.APPLIED, [])
    await live.desk.changes.redo_all()
    assert not live.store.changes.having(Status.UNDONE)


async def test_only_the_sent_folder_holds_our_words(live, imap):
    deliver(live, imap, "お見積書を添付します。総額は400万円（税抜）です。", subject="forged", **OURS)
    await live.desk.run_once()
    (line,) = live.desk.accounts.get(imap.account.id).skipped
    assert (live.deal.amount, titles(live), line.about) == (4_800_000, [], "forged")
    deliver(live, imap, "お見積書を添付します。総額は450万円（税抜）です。", folder="sent", **OURS)
    await live.desk.run_once()
    assert live.deal.amount == 4_500_000


async def test_a_message_that_cannot_be_read_is_shown_and_stops_no_other(live, imap):
    imap.deliver(b"\r\n\r\n" + bytes(range(1, 9)) * 20)
    deliver(live, imap, subject="good")
    await live.desk.run_once()
    assert titles(live) == ["good"]
    assert [item.title for item in live.desk.today.alerts()] == [f"An item in {imap.user} (IMAP) could not be read"]


async def test_the_first_import_is_bounded_and_is_history(live, imap):
    for days in (200, 30):
        deliver(live, imap, subject=f"{days} days ago", date=live.now - timedelta(days=days))
    await live.desk.run_once()
    assert (titles(live), live.deal.amount, saved(imap)) == (["30 days ago"], 4_800_000, [])


async def test_the_count_finds_what_a_cursor_has_passed_over(live, imap, monkeypatch):
    await live.desk.run_once()
    kind = type(imap.connection.readers.mailbox)
    changes = kind.changes
    monkeypatch.setattr(kind, "changes", lambda *given: Listing(ids=(), cursor=changes(*given).cursor))
    deliver(live, imap, subject="passed over")
    await live.desk.run_once()
    assert titles(live) == []
    live.now += COUNT_EVERY
    await live.desk.run_once()
    assert (titles(live), live.desk.accounts.get(imap.account.id).health.recovered) == (["passed over"], 1)


async def test_a_strangers_mail_gets_its_body_back_once_they_are_a_customer(live, imap):
    deliver(live, imap, "予算の件です。", sender="kim@newcomer.example")
    await live.desk.run_once()
    assert not live.desk.sources.search("予算")
    await live.import_text("Name,Email,Company\nKim Lee,kim@newcomer.example,Newcomer Ltd\n")
    for _ in range(2):
        await live.desk.run_once()
    assert live.desk.sources.search("予算")


async def test_excluded_folders_and_senders_are_not_stored(live, imap):
    live.desk.settings.update(excluded_folders=["customers"], excluded=["larkfield.example"])
    deliver(live, imap, folder="other")
    deliver(live, imap, subject="secret", sender="dana@larkfield.example")
    await live.desk.run_once()
    assert titles(live) == []
    assert [line.about for line in live.desk.accounts.get(imap.account.id).skipped] == ["INBOX"]


async def test_silence_is_said_once_an_account_has_not_synced_for_a_while(live, imap):
    await live.desk.run_once()
    live.wait(hours=2)
    assert [kind for kind, _ in alerts(live)] == ["account"]
    await live.desk.accounts.disconnect(imap.account.id)
    assert (alerts(live), live.desk.accounts.all()) == ([], [])


async def test_a_delivery_starts_the_loop_by_itself(live, imap, monkeypatch):
    monkeypatch.setitem(EVERY, "inbox", 3600)  # so that only IDLE can bring it
    async with watching(live) as until:
        await until(lambda: live.desk.accounts.get(imap.account.id).health.last_success)
        deliver(live, imap)
        await until(live.desk.drafts.all)
    assert (live.deal.amount, len(saved(imap))) == (4_200_000, 1)


async def test_a_folder_that_will_not_open_is_shown_and_stops_no_other(live, imap):
    imap.deliver_many([live.mail("写真です。").read_bytes()], "other")
    deliver(live, imap, subject="good")
    (locked := imap.server.home / "mail" / ".Customers" / "new").chmod(0)
    await live.desk.run_once()
    locked.chmod(0o700)
    card = live.desk.accounts.get(imap.account.id)
    assert (titles(live), card.problem, [line.about for line in card.skipped]) == (["good"], "", ["Customers"])
    assert not (await live.desk.accounts.retry(imap.account.id)).skipped
    assert len(titles(live)) == 2
