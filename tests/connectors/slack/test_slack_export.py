import zipfile

import pytest

from salesdesk.desk.reading import look_into
from salesdesk.formats import limits
from salesdesk.formats.sheets import Mapping
from salesdesk.formats.slack.markup import plain_text
from tests.connectors.slack.conftest import stored_chats
from tests.connectors.slack.stand_in import Slack
from tests.office import START, TOKYO


def read(path):
    items, problems = look_into(path, zone=TOKYO, now=START, mapping=Mapping())
    return [item["text"] for item in items], [problem.key for problem in problems]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<@U1> <@U7|old> <#C7|sales> <!here> <!subteam^S1|@legal>", "@佐藤 @old #sales @here @legal"),
        ("<https://a.example/x_y_z?a=1&amp;b=2|the quote>", "the quote (https://a.example/x_y_z?a=1&b=2)"),
        ("<mailto:a_b@c.example|a_b@c.example> <https://a.example/_x_/>", "a_b@c.example https://a.example/_x_/"),
        ("&lt;b&gt;R&amp;D&lt;/b&gt; &amp;lt; &lt;@U1&gt;", "<b>R&D</b> &lt; <@U1>"),
        ("*_now_* ~480万~ 420万, 2*3*4 snake_case_name `*raw*`", "now ~480万~ 420万, 2*3*4 snake_case_name *raw*"),
        ("<b>unescaped</b> 1 < 2 > 0", "<b>unescaped</b> 1 < 2 > 0"),
        ("<!date^1392734382^{date}|Feb 18>", "Feb 18"),
    ],
)
def test_markup_becomes_plain_text(markup, text):
    assert plain_text(markup, lambda id_: {"U1": "佐藤"}.get(id_, "")) == text


async def test_the_sample_export_packed_and_unpacked(samples, office):
    packed = samples / "slack" / "slack-export-viewer" / "testarchive.zip"
    with zipfile.ZipFile(packed) as package:
        package.extractall(office.folder / "exports" / "team")
    texts, problems = read(packed)
    assert (len(texts), problems) == (52, [])
    assert not any("<@" in text or "has joined" in text for text in texts)
    assert read(office.folder / "exports" / "team") == (texts, [])
    await office.import_text("Deal,Company,Stage\nRoutes,Traveling Sailor Inc,proposal\n")
    first, again = [await office.desk.sources.add([path]) for path in (packed, office.folder / "exports")]
    assert (first.new, again.new, again.known, again.problems) == (52, 0, 52, [])
    kept = {each.content.title for each in stored_chats(office.store) if each.body_kept}
    assert "#traveling-sailor" in kept


def test_records_of_edits_and_deletions_are_applied(tmp_path):
    slack = Slack()
    first, second, third = (slack.post(text, days_ago=3) for text in ("first", "second", "third"))
    slack.post("first, mended", subtype="message_changed", original_ts=first, previous={"text": "first"})
    slack.post("", subtype="message_deleted", original_ts=second, previous={"text": "second"})
    slack.post("", subtype="message_changed", message={"ts": third, "user": "U2", "text": "third \ud83d"})
    assert read(slack.export(tmp_path / "export.zip")) == (["first, mended", "third ?"], [])


@pytest.mark.parametrize("encoding", ["utf-8", "cp932"])
def test_a_zip_that_was_packed_again_with_unmarked_japanese_names(tmp_path, encoding):
    class Unmarked(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(encoding), self.flag_bits

    (slack := Slack()).post("こんにちは")
    with zipfile.ZipFile(tmp_path / "again.zip", "w") as package:
        for file in slack.export(tmp_path / "team").rglob("*.json"):
            package.writestr(Unmarked(file.relative_to(tmp_path).as_posix()), file.read_bytes())
    assert read(tmp_path / "again.zip") == (["こんにちは"], [])


@pytest.mark.parametrize("damage", ["[{", "{}", '[{"ts": 3}]', None])
async def test_a_damaged_or_missing_day_deletes_nothing(reader, damage):
    for days in (9, 5, 1):
        reader.slack.post(f"北斗精機 {days}", days_ago=days)
    await reader.read("zip")
    folder = reader.slack.export(reader.office.folder / "team")
    day = sorted((folder / "営業").iterdir())[1]
    day.write_text(damage, encoding="utf-8") if damage else day.unlink()
    added = await reader.office.desk.sources.add([folder])
    assert [problem.key for _, problem in added.problems] == ["slack.damaged_part"] * bool(damage)
    assert (added.known, len(reader.found("北斗精機"))) == (2, 3)


def test_other_zips_broken_exports_and_oversized_ones_are_refused(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as package:
        package.writestr("users.json", "[]")
    assert read(tmp_path / "photos.zip") == ([], ["files.unknown_type"])
    packed, folder = (Slack().export(tmp_path / name) for name in ("export.zip", "team"))
    (cut := tmp_path / "Aoba Slack export Jan 2027.zip").write_bytes(packed.read_bytes()[:200])
    assert read(cut) == ([], ["files.damaged"])
    (folder / "channels.json").write_text("[", encoding="utf-8")
    assert read(folder) == ([], ["slack.damaged_list"])
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100)
    assert read(packed) == read(folder) == ([], ["files.unpacks_too_large"])
