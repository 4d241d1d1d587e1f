import pytest

from connectors.guard import Refused, check_request
from connectors.hubspot.api import allowed
from salesdesk.records.errors import Declined, SignInNeeded, Unavailable, WrongCall
from tests.crm.wire import Reply

KEY = "pat-na1-misaki"


def update(hub, deal):
    hub.writer.update(hub.deals, hub.crm.row(hub.deals, deal), {"amount": "1"})


def test_signing_in_tidies_the_account_and_writes_nothing(rig, signed_in):
    account, _ = signed_in(user=" Misaki@Aoba-Soft.example ", url=f"{rig.wire.url}/", password=f"{KEY}\n")
    assert (account.user, account.url, account.has_crm) == ("misaki@aoba-soft.example", rig.wire.url, True)
    assert account.options == {"portal": "24680"}
    assert {request.method for request in rig.wire.requests} == {"GET"}


@pytest.mark.parametrize(
    ("given", "problem", "key"),
    [
        ({"password": None}, SignInNeeded, "no_key"),
        ({"password": "ｐａｔ"}, SignInNeeded, "no_key"),
        ({"password": "pat-na1-rotated"}, SignInNeeded, "key_refused"),
        ({"options": {"portal": "13579"}}, SignInNeeded, "other_account"),
        ({"user": ""}, WrongCall, "no_user"),
        ({"user": "nobody@aoba-soft.example"}, WrongCall, "unknown_user"),
    ],
)
def test_a_bad_sign_in_says_why(signed_in, given, problem, key):
    with pytest.raises(problem, match=f"hubspot.{key}"):
        signed_in(**given)


def test_the_address_of_a_page_is_no_address(rig, signed_in):
    with pytest.raises(WrongCall, match="no_address"):
        signed_in(url=f"{rig.wire.url}/contacts/24680")


def test_a_missing_scope_is_named(rig, hub, signed_in, deal):
    rig.deny()
    with pytest.raises(Declined, match=r"forbidden.*crm\.objects\.deals\.write"):
        update(hub, deal)
    rig.service.scopes[KEY].remove("crm.objects.deals.read")
    with pytest.raises(Declined, match=r"forbidden.*crm\.objects\.deals\.read"):
        signed_in()


def test_objects_without_a_scope_are_not_offered(rig, start):
    rig.service.scopes[KEY].remove("crm.objects.contacts.read")
    assert [table.name for table in start().schema.tables] == ["companies", "deals"]


def test_a_validation_rule_gives_its_own_words(rig, hub, deal):
    rig.validate('金額は "承認" が必要です')
    with pytest.raises(Declined, match="invalid") as refusal:
        update(hub, deal)
    assert refusal.value.note.values["reason"] == '金額は "承認" が必要です'


def test_a_burst_is_waited_out_but_the_daily_limit_is_not(rig, hub, deal):
    rig.wire.once("update", "throttle")
    update(hub, deal)
    assert rig.rows("deal")[0]["amount"] == "1"
    rig.exhaust()
    before = len(rig.wire.requests)
    with pytest.raises(Unavailable, match=r"quota.*daily limit") as problem:
        hub.crm.row(hub.deals, deal)
    assert (problem.value.seconds, len(rig.wire.requests) - before) == (3600, 1)


@pytest.mark.parametrize("fault", ["lose", "fail late"])
def test_a_create_that_may_have_landed_is_not_sent_again(rig, hub, fault):
    rig.wire.once("create", fault)
    with pytest.raises(Unavailable):
        hub.writer.create(hub.companies, {"name": "南星"})
    assert len(rig.rows("company")) == 1


@pytest.mark.parametrize(
    "reply",
    [Reply(200, b"<html>"), Reply(200, {"id": "1"}), Reply(302), Reply(403, b"proxy"), Reply(423), Reply(524)],
    ids=lambda reply: reply.status,
)
def test_an_answer_that_is_not_hubspots_is_an_outage(rig, hub, deal, reply):
    rig.service.answer = lambda request: reply
    with pytest.raises(Unavailable):
        hub.crm.row(hub.deals, deal)


def test_pages_that_go_round_in_a_circle_are_an_outage(rig, hub):
    answer = rig.service.answer
    circle = Reply(200, {"results": [], "paging": {"next": {"after": "1"}}})
    rig.service.answer = lambda request: circle if "/owners/" in request.path else answer(request)
    with pytest.raises(Unavailable, match="bad_answer"):
        hub.crm.schema()


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("POST", "/crm/objects/2026-09/emails"),
        ("POST", "/crm/objects/2026-09/meetings"),
        ("POST", "/crm/objects/2026-09/deals/merge"),
        ("POST", "/crm/objects/2026-09/contacts/gdpr-delete"),
        ("POST", "/crm/objects/2026-09/deals/batch/archive"),
        ("POST", "/crm/objects/2026-09/emails/batch/read"),
        ("POST", "/crm/associations/2026-09/deals/companies/batch/create"),
        ("POST", "/crm/properties/2026-09/deals"),
        ("PUT", "/crm/objects/2026-09/deals/1/associations/contacts/2"),
    ],
)
def test_nothing_else_can_be_written(rig, method, path):
    with pytest.raises(Refused):
        check_request(allowed(rig.wire.url), method, rig.wire.url + path, [], b"")
