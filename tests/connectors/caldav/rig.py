"""Real Radicale on a loopback port, behind a front that records requests and can spoil an answer."""

import io
import shutil
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from socketserver import ThreadingMixIn
from typing import NamedTuple
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

import httpx
import icalendar
import radicale
import radicale.config

from connectors import caldav
from connectors.secrets import Unsaved
from salesdesk.records.accounts import Account

USER, PASSWORD, EMAIL = "misaki", "合言葉 pass", "misaki@aoba-soft.example"


class Seen(NamedTuple):
    method: str
    path: str
    body: str
    environ: dict


class _Server(ThreadingMixIn, WSGIServer):
    def server_bind(self):
        # The inherited one looks up the machine's name.
        self.socket.bind(self.server_address)
        self.server_name, self.server_port = self.socket.getsockname()
        self.setup_environ()


class _Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving(application):
    with make_server("127.0.0.1", 0, application, _Server, _Quiet) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
            thread.join()


class Front:
    """`answer(seen)` may give a status, headers and a body in Radicale's place. `edit(seen, body)` changes its body."""

    def __init__(self, folder):
        self.storage, self.users = folder / "collections", folder / "users"
        self.users.write_text(f"{USER}:{PASSWORD}\n", encoding="utf-8")
        settings = radicale.config.load()
        auth = {"type": "htpasswd", "htpasswd_filename": str(self.users), "htpasswd_encryption": "plain", "delay": "0"}
        auth |= {"failed_auth_delay_min": "0", "failed_auth_delay_max": "0"}
        storage = {"filesystem_folder": str(self.storage)}
        settings.update({"auth": auth, "storage": storage}, "test")
        self._radicale = radicale.Application(settings)
        self.seen, self.drops_next_put = [], False
        self.answer, self.edit = lambda seen: None, lambda seen, body: body

    def __call__(self, environ, start_response):
        sent = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
        path = environ["PATH_INFO"].encode("latin-1").decode()
        seen = Seen(environ["REQUEST_METHOD"], path, sent.decode(), dict(environ))
        self.seen.append(seen)
        status, headers, body = self.answer(seen) or self._pass_on(seen)
        if seen.method == "PUT" and self.drops_next_put:
            self.drops_next_put = False
            raise ConnectionResetError
        start_response(f"{status} -", [each for each in headers.items() if each[0] != "Content-Length"])
        return [body]

    def _pass_on(self, seen):
        head = []
        # Radicale's own server hands it the path already decoded.
        changes = {"wsgi.input": io.BytesIO(seen.body.encode()), "HTTP_ACCEPT_ENCODING": "", "PATH_INFO": seen.path}
        body = b"".join(self._radicale(seen.environ | changes, lambda *given: head.extend(given)))
        return head[0][:3], dict(head[1]), self.edit(seen, body)


class Rig:
    def __init__(self, front, origin, client):
        self.front, self.origin, self.client = front, origin, client
        self.url = self.make_calendar("work")
        self.secret = Unsaved(PASSWORD)
        self.account = self.sign_in(origin)
        self.connection = caldav.connect(self.account, self.secret)

    def sign_in(self, url, *, user=USER, password=PASSWORD):
        return caldav.sign_in(Account(id="account-1", service="caldav", url=url, user=user), Unsaved(password), None)

    def make_calendar(self, name, component="VEVENT"):
        url = f"{self.origin}/{USER}/{name}/"
        body = (
            '<mkcalendar xmlns="urn:ietf:params:xml:ns:caldav" xmlns:d="DAV:"><d:set><d:prop>'
            f'<supported-calendar-component-set><comp name="{component}"/></supported-calendar-component-set>'
            "</d:prop></d:set></mkcalendar>"
        )
        self.client.request("MKCALENDAR", url, content=body).raise_for_status()
        return url

    def revoke(self):
        self.front.users.write_text(f"{USER}:another\n", encoding="utf-8")

    def expire_cursors(self):
        for cache in list(self.front.storage.rglob(".Radicale.cache")):
            shutil.rmtree(cache)

    def lose_next_reply(self):
        self.front.drops_next_put = True

    def add_event(self, uid, title, start, end, weekly=1, guests=(), declined=False, free=False):
        event = _event(uid, title, start, end)
        event.add("TRANSP", "TRANSPARENT" if free else "OPAQUE")
        if weekly > 1:
            event.add("RRULE", {"FREQ": "WEEKLY", "COUNT": weekly})
        if guests or declined:
            event.add("ORGANIZER", f"mailto:{guests[0] if declined and guests else EMAIL}")
            event.add("ATTENDEE", f"mailto:{EMAIL}", {"PARTSTAT": "DECLINED" if declined else "ACCEPTED"})
        for guest in guests:
            event.add("ATTENDEE", f"mailto:{guest}")
        calendar = icalendar.Calendar({"VERSION": "2.0", "PRODID": "-//tests//EN"})
        calendar.add_component(event)
        self._put(uid, calendar)

    def move_occurrence(self, uid, number, start, end):
        with self._editing(uid) as (calendar, master):
            moved = _event(uid, master["SUMMARY"], start, end)
            moved.add("RECURRENCE-ID", master.start + timedelta(weeks=number))
            calendar.add_component(moved)

    def cancel_occurrence(self, uid, number):
        with self._editing(uid) as (_, master):
            master.add("EXDATE", master.start + timedelta(weeks=number))

    def delete_event(self, uid):
        self.client.delete(f"{self.url}{uid}.ics").raise_for_status()

    def move_hold(self, id_, start, end):
        with self._editing(id_) as (_, event):
            event.start, event.end = start, end

    def rewrite_hold(self, id_, text):
        with self._editing(id_) as (_, event):
            event["DESCRIPTION"] = icalendar.vText(text)

    def delete_hold(self, id_):
        self.delete_event(id_)

    def alarms_of(self, id_):
        calendar = icalendar.Calendar.from_ical(self.client.get(f"{self.url}{id_}.ics").content)
        return [-each["TRIGGER"].dt.total_seconds() / 60 for each in calendar.walk("VALARM")]

    def invite_to_hold(self, id_, email):
        with self._editing(id_) as (_, event):
            event.add("ORGANIZER", f"mailto:{EMAIL}")
            event.add("ATTENDEE", f"mailto:{email}")

    @contextmanager
    def _editing(self, uid):
        calendar = icalendar.Calendar.from_ical(self.client.get(f"{self.url}{uid}.ics").raise_for_status().content)
        yield calendar, next(event for event in calendar.walk("VEVENT") if "RECURRENCE-ID" not in event)
        self._put(uid, calendar)

    def _put(self, uid, calendar):
        calendar.add_missing_timezones()
        headers = {"Content-Type": "text/calendar; charset=utf-8"}
        self.client.put(f"{self.url}{uid}.ics", content=calendar.to_ical(), headers=headers).raise_for_status()


def _event(uid, title, start, end):
    event = icalendar.Event()
    for name, value in {"UID": uid, "SUMMARY": title, "DTSTAMP": datetime.now(UTC)}.items():
        event.add(name, value)
    event.start, event.end = start, end
    return event


@contextmanager
def rig(folder):
    front = Front(folder)
    with serving(front) as origin, httpx.Client(auth=(USER, PASSWORD), trust_env=False) as client:
        made = Rig(front, origin, client)
        try:
            yield made
        finally:
            made.connection.close()
