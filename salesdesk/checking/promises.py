"""Objections to completing a task, or to moving its day.

The reader looks for the sentence that hands the thing over. This looks for anything that speaks against that: in the
headers, in the attachments, in the other tasks, and in the sentences that the reader did not quote.
"""

import re

from salesdesk.checking import days
from salesdesk.checking.hearing import Hearing, Objections, plain, refuted, unsure
from salesdesk.checking.reservations import is_reservation, is_undone
from salesdesk.checking.surplus import spelt_out, stem_of, surplus
from salesdesk.checking.wording import is_question
from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.sentences import sentences_in
from salesdesk.records.crm import Task
from salesdesk.records.files import Mail
from salesdesk.tokens import subjects_of

_SEARCHED = 10_000  # characters
_FEWEST_LINES = 3  # after "below", since a farewell and a name make two
_NOT_THE_REAL_ONE = re.compile(
    r"\b(?:last (?:year|quarter|month's|week's)|(?:an)?other (?:customer|client|project|site)"
    r"|previous|old|earlier version|original|for reference|template|blank|example|sample|outline|partial"
    r"|part of|first half|preliminary|rough|unsigned|wrong|draft)\b"
    r"|参考(?!に[なし])|前回|昨年|他社|別の(?:お客様|案件)|以前|旧|ひな[形型]|雛形|様式|見本|一部|途中|暫定|概算|ドラフト|たたき台"
)
_TO_SOMEONE_ELSE = re.compile(
    r"\b(?:to|with) (?:my|our) (?!(?:shared|portal|call|meeting|conversation|discussion|apolog|thanks))"
    r"|\bto (?:legal|finance|procurement|purchasing|management|head office|the board)\b"
    r"|\b(?:internally|for (?:internal )?approval)\b"
    r"|(?:上長|上司|社内|法務|経理|購買|役員|本社|決裁者)(?:部[長門]?)?(?:に|へ|で)"
)
_FROM_THE_OTHER_SIDE = re.compile(
    r"\b(?:thanks?(?: you)? for (?:sending|sharing|the attached)|you(?:'ve| have)? (?:sent|attached|shared))\b"
    r"|(?:送り|送付|添付|共有)(?:いただ|頂|くださ)[いきっ]|受領|拝受"
)
_LINK = re.compile(r"https?://\S+")
_ATTACHED = re.compile(r"\b(?:attach|enclos)|添付")
_ELSEWHERE = re.compile(
    r"[一-鿿ァ-ー](?<!フォルダ)(?<![日便前週御貴様宛後朝])(?<![御貴]社)[にへ](?![てつ]|[押捺]印|署名|記[入名]|到着)"
)
_HAS_LEFT = re.compile(
    r"\b(?:sent|shared|uploaded|e?mailed|posted|shipped|returned|submitted|forwarded|delivered|dispatched|despatched"
    r"|couriered|dropped|went|gone|left|on (?:its|their) way|in the (?:post|mail))\b"
    r"|(?:送り?|送付|送信|提出|共有|投函|アップ|アップロード|格納|納品|出荷|届け|渡し)(?:いたし|致し|し|させて(?:いただ|頂)き|[がはをも]?完了(?:いた)?し)?ました"
)
_TO_BE_PAID = re.compile(r"\b(?:pay|transfer|wire|settle)\b|振り?込|支払|[入送]金")
_PAID = re.compile(r"\b(?:paid|transferred|wired|sent|went|gone)\b|振り?込|支払|[入送]金")
_IN_THE_TEXT = re.compile(r"\b(?:below|as follows)\b|:(?: |$)|下記|以下|次の[と通]")
_TO_BE_SIGNED = re.compile(r"(?<!un)signed|\bsign\b|executed|[押捺]印|署名|記名|締結")
_SIGNED = re.compile(
    r"(?<!un)(?<!be )(?<!it )signed|executed|(?:[押捺]印|署名|記名|締結)(?:済|の[う上]|を?(?:いた)?し[たてま、])"
)
_OTHER_ACT = re.compile(
    r"\b(?:review|comment|feedback|approv|decid|discuss|check|confirm|call)|検討|確認|レビュー|結果|回答|承認"
)
_GIVING = re.compile(
    r"\b(?:send|share|provide|return|get|submit|forward|e?mail|ship|courier|dispatch|post|deliver|upload)|送|提出|共有|納品|届け|知らせ"
)
_MADE_READY = re.compile(r"\bset up\b|アカウント|環境")


def task(hearing: Hearing) -> Objections:
    if hearing.proposal.over is None:
        yield from days.task(hearing)
        return
    old, new = Task.model_validate(hearing.proposal.over), Task.model_validate(hearing.proposal.after)
    is_open = not old.done and old in hearing.situation.tasks and old.deal == hearing.situation.part.deal
    if not is_open or hearing.situation.is_history or (old.deal, old.owed_by) != (new.deal, new.owed_by):
        yield refuted("promise.not_open")
    elif not new.done:
        yield from days.task(hearing)
        if not _shared(old, hearing.quotes[0].source.text[:_SEARCHED]):
            yield unsure("promise.other_thing")
        if new.due == hearing.quotes[0].today and _HAS_LEFT.search(plain(hearing.quotes[0].text)):
            yield unsure("promise.done_today")
    elif isinstance(mail := hearing.situation.source.content, Mail) and new == old.model_copy(update={"done": True}):
        yield from _by_whom(hearing, old, mail)
        yield from _of_what(hearing, old, mail)
        yield from _how(hearing, old, mail)
        yield from _against(hearing, old, mail)
    else:
        yield refuted("malformed")


def _by_whom(hearing: Hearing, promise: Task, mail: Mail) -> Objections:
    is_ours = hearing.directory.is_ours
    from_us, to_them = is_ours(mail.sender.email), any(not is_ours(each.email) for each in (*mail.to, *mail.cc))
    if from_us != (promise.owed_by == "us") or (from_us and not to_them):
        yield refuted("promise.wrong_side")


def _of_what(hearing: Hearing, promise: Task, mail: Mail) -> Objections:
    said = _LINK.sub(" ", " ".join(plain(spelt_out(quote.text, promise)) for quote in hearing.quotes))
    title = plain(promise.title)
    shown = " ".join([said, *(plain(each.name).replace("_", " ") for each in mail.attachments)])
    shared = _shared(promise, shown)
    if not shared or (_OTHER_ACT.search(title) and not _GIVING.search(title) and not _OTHER_ACT.search(said)):
        yield unsure("promise.other_thing")
    for rival in hearing.situation.tasks:
        is_open = rival.id != promise.id and not rival.done and rival.owed_by == promise.owed_by
        if is_open and rival.deal == promise.deal and shared and shared <= _shared(rival, shown):
            yield unsure("promise.which", other=rival.title)
    if any(word not in title for word in _NOT_THE_REAL_ONE.findall(said if _shared(promise, said) else shown)):
        yield unsure("promise.other_version")
    if words := surplus(said if _shared(promise, said) else _file_names(mail), promise, hearing.situation):
        yield unsure("promise.says_more", word=words[0])
    if _TO_BE_SIGNED.search(title) and not _SIGNED.search(f"{shown} {plain(mail.text[:_SEARCHED])}"):
        yield unsure("promise.other_version")


def _how(hearing: Hearing, promise: Task, mail: Mail) -> Objections:
    """A thing that does not come with the mail must be said to have left: to finish it is not to send it."""
    said, title = " ".join(plain(quote.text) for quote in hearing.quotes), plain(promise.title)
    if _TO_BE_PAID.search(title) and not _GIVING.search(title) and not _PAID.search(said):
        yield unsure("promise.not_handed_over")
    if mail.attachments:
        return
    rest = plain(mail.text[:_SEARCHED].partition(hearing.quotes[-1].text)[2])
    is_written_out = _IN_THE_TEXT.search(said) and len(list(sentences_in(rest))) >= _FEWEST_LINES
    is_to_be_given = _GIVING.search(title) and not _MADE_READY.search(title)
    if _ATTACHED.search(said):
        yield unsure("promise.no_attachment")
    elif _LINK.search(f"{said} {rest}") or is_written_out:
        return
    elif _ELSEWHERE.search(said) or (is_to_be_given and not _HAS_LEFT.search(said)):
        yield unsure("promise.not_handed_over")


def _against(hearing: Hearing, promise: Task, mail: Mail) -> Objections:
    for quote in hearing.quotes:
        said = plain(quote.text)
        if is_question(quote.text) or _TO_SOMEONE_ELSE.search(said) or _FROM_THE_OTHER_SIDE.search(said):
            yield refuted("promise.not_handed_over")
    text, first = mail.text[:_SEARCHED], hearing.quotes[0]
    quoted, is_handed_over = {quote.text for quote in hearing.quotes}, False
    for sentence in sentences_in(text):
        said = _LINK.sub(" ", plain(sentence))
        is_later = is_handed_over and sentence not in quoted
        if is_reservation(said, after_the_hand_over=is_later) or (sentence in quoted and is_undone(said)):
            yield unsure("promise.outstanding", words=sentence[:120])
        elif is_handed_over and any(word not in plain(promise.title) for word in _NOT_THE_REAL_ONE.findall(said)):
            yield unsure("promise.other_version")
        elif (sentence in quoted or _shared(promise, sentence)) and _GIVING.search(said):
            days_named = find_dates(sentence, today=first.today, zone=first.zone)
            if any(day.value > first.today for day in days_named):
                yield unsure("promise.outstanding", words=sentence[:120])
        is_handed_over = is_handed_over or sentence in quoted


def _shared(promise: Task, text: str) -> set[str]:
    """The task's words that the text has too, whatever their endings."""
    text = plain(text)
    return {stem for stem in map(stem_of, subjects_of(promise.title)) if stem and stem in text}


def _file_names(mail: Mail) -> str:
    return ", ".join(re.sub(r"[\W\d_]+", " ", each.name.rpartition(".")[0]) for each in mail.attachments)
