def test_a_report_is_given_with_its_evidence_and_a_wrong_call_is_refused(salesdesk):
    made = salesdesk("report", "weekly", "--json")
    assert made["path"].endswith(".md")
    assert [each["kind"] for each in made["sections"][0]["statements"][0]["evidence"]] == ["record", "record"]
    for wrong in (["handover"], ["daily", "--date", "soon"], ["daily", "--date", "9999-12-31"]):
        salesdesk("report", *wrong, code=2)


def test_undoing_a_report_names_no_deal(salesdesk):
    (change,) = salesdesk("report", "daily", "--json")["changes"]
    headline = salesdesk("undo", "--all").out.strip().removeprefix("Undone  ")
    assert headline.endswith(f"({change})") and not headline.startswith(("-", ":", "Undone"))
