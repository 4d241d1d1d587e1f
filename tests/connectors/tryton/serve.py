"""Runs trytond in its own environment, without the costs that tell a test nothing."""

import gc
import os
import sqlite3
import threading
from contextlib import suppress
from functools import partial
from weakref import WeakSet

from pwdlib.hashers.argon2 import Argon2Hasher
from trytond import config
from trytond.cli import main


def end_with_the_tests():
    """The pipe closes however they end, even if they are killed."""
    os.read(0, 1)
    os._exit(0)


def hash_cheaply():
    from trytond.res.user import PASSWORD_HASH

    PASSWORD_HASH.hashers[0] = PASSWORD_HASH.current_hasher = Argon2Hasher(time_cost=1, memory_cost=8, parallelism=1)


def reuse_connections():
    """As Tryton does on PostgreSQL. On SQLite each call opens three, and each parses the schema of every table."""
    from trytond.backend.sqlite.database import Database, SQLiteConnection

    idle, connect, open_cursor = [], Database.connect, SQLiteConnection.cursor

    def take(database):
        with suppress(IndexError):
            database._conn = database._conn or idle.pop()
        return connect(database)

    def note_cursor(connection, *arguments, **options):
        cursor = open_cursor(connection, *arguments, **options)
        vars(connection).setdefault("cursors", WeakSet()).add(cursor)
        return cursor

    def give_back(database):
        if connection := database._conn:
            for cursor in list(vars(connection).pop("cursors", ())):
                cursor.close()  # one that is half read would keep the next transaction in the past
            connection.rollback()
            idle.append(connection)

    sqlite3.connect = partial(sqlite3.connect, check_same_thread=False)
    Database.connect, Database.__del__, SQLiteConnection.cursor = take, give_back, note_cursor


threading.Thread(target=end_with_the_tests, daemon=True).start()
gc.set_threshold(100_000)
config.update_etc()  # Tryton's modules read it as they are imported
hash_cheaply()
reuse_connections()
main()
