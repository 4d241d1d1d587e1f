"""The kinds of wording that keep a promise, and those that only look as if they did."""

from salesdesk.app import built_in_judges
from tests.benchmarks.promises import play
from tests.office import Office

VALVE, VALVE_JA = "I'll ship the spare valve by Friday.", "金曜日までに交換部品を発送いたします。"
ROSTER, ROSTER_JA = "I'll send the shift roster by Friday.", "金曜日までに在庫表をお送りします。"


async def outcomes(folder, cases):
    """Each mail's text, with what became of its promise."""
    office = Office(folder, judges=built_in_judges).sign_up()
    results = await play(
        [{"by": "us", "promise": one, "then": then, "file": file} for one, then, file in cases], office
    )
    office.close()
    return {then: result for (_, then, _), result in zip(cases, results, strict=True)}


async def test_what_went_wrong_is_unfinished_or_never_left_closes_nothing(tmp_path):
    cases = [
        (VALVE, "We shipped the spare valve. It is being held at customs.", None),
        (VALVE, "We posted the spare valve, but it came back.", None),
        (ROSTER, "The shift roster is attached. Ravi is collecting the weekend names.", "r.xlsx"),
        (ROSTER, "The shift roster is attached. The rest when I can.", "r.xlsx"),
        (ROSTER, "Here is the shift roster. Please disregard, I have just spotted a problem.", "r.xlsx"),
        (ROSTER, "I have created the shift roster.", None),
        (ROSTER, "Here is the shift roster.", None),
        ("I'll send the signed waiver by Friday.", "The waiver is attached. Then we can sign.", "waiver.pdf"),
        (VALVE, "We dropped the spare valve.", None),
        (ROSTER, "Attached is last month's shift roster.", "r.xlsx"),
        ("I'll pay the entry fee by Friday.", "I have set up the entry fee.", None),
        (ROSTER_JA, "在庫表ですが、先に納品書を添付します。", "a.pdf"),
        (ROSTER_JA, "在庫表ですが、午後にお送りします。", "a.pdf"),
        (ROSTER_JA, "在庫表の件、添付の条件で作成します。", "a.pdf"),
        (ROSTER_JA, "在庫表について、下記のとおり質問がございます。\n\n・品目\n・時点\n・単位", None),
        (VALVE_JA, "交換部品の検品が完了しました。", None),
        (VALVE_JA, "交換部品を用意いたしました。", None),
        (VALVE_JA, "交換部品を発送しました。宛先不明で戻ってきました。", None),
        (ROSTER_JA, "在庫表を添付します。第二倉庫は棚卸しをしているところです。", "在庫表.xlsx"),
        (ROSTER_JA, "在庫表を添付します。冷凍品の分は来月になりそうです。", "在庫表.xlsx"),
    ]
    results = await outcomes(tmp_path, cases)
    assert {then: result for then, result in results.items() if result not in ("open", "asked")} == {}


async def test_a_courtesy_is_no_reservation_and_the_day_of_sending_is_no_deadline(tmp_path):
    cases = [
        (ROSTER, "The shift roster is attached. Don't hesitate to ring.", "r.xlsx"),
        (ROSTER, "Here is the shift roster. Let me know if anything is missing.", "r.xlsx"),
        (ROSTER_JA, "在庫表を添付します。お目通しいただけますと幸いです。", "a.xlsx"),
        (ROSTER_JA, "遅くなり申し訳ありませんでした。在庫表を添付します。", "a.xlsx"),
        (ROSTER_JA, "在庫表を添付します。来月の件は改めてお電話いたします。", "a.xlsx"),
        (VALVE_JA, "交換部品を本日発送しました。明後日に到着予定です。", None),
    ]
    assert await outcomes(tmp_path, cases) == {then: "kept" for _, then, _ in cases}


async def test_a_plain_hand_over_closes_however_the_thing_travels(tmp_path):
    cases = [
        (ROSTER, "You'll find the shift roster attached for your records.", "r.xlsx"),
        (ROSTER, "I've finished the shift roster and have attached it.", "r.xlsx"),
        (ROSTER, "The shift roster is as follows:\n\nEarly: Ana\nLate: Bo\nNight: Cy", None),
        (VALVE, "The spare valve is on its way by overnight courier.", None),
        ("I'll send the service level agreement by Friday.", "The SLA is attached.", "a.pdf"),
        ("I'll gather the meter readings and send them by Friday.", "Here are the meter readings.", "m.csv"),
        ("We will activate your portal login by Friday.", "Your portal login is now active.", None),
        (VALVE_JA, "交換部品ですが、本日クール便にて出荷いたしました。", None),
        (ROSTER_JA, "在庫表をお送りしますので、お目通しをお願いいたします。", "a.xlsx"),
        (ROSTER_JA, "在庫表をアップしました。\nhttps://files.example/z", None),
        (ROSTER_JA, "在庫表は以下の通りです。\n\n赤：20箱\n青：5箱\n白：8箱", None),
        ("金曜日までに内金を振り込みます。", "内金のお振込みが完了いたしました。", None),
    ]
    assert await outcomes(tmp_path, cases) == {then: "kept" for _, then, _ in cases}


async def test_a_file_that_may_be_the_thing_is_asked_about(tmp_path):
    cases = [
        (ROSTER, "As promised, the shift roster.", "Shift roster.xlsx"),
        ("金曜日までに送風機の仕様書をお送りします。", "送風機のスペックシートを添付します。", "a.pdf"),
    ]
    assert await outcomes(tmp_path, cases) == {then: "asked" for _, then, _ in cases}
