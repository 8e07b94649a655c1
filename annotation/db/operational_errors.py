"""User-facing messages for disk and database failures, as opposed to bad input or bugs."""

import errno
import sqlite3

from django.db import InterfaceError, OperationalError

from annotation.core.i18n import make_message as _

DISK_FULL_MESSAGE = _(
    "The server's disk is full, so this was not saved. "
    "All earlier work is safe. Free some space, then try again."
)
DATABASE_UNREACHABLE_MESSAGE = _(
    "The database cannot be reached. All saved work is safe. Try again when it is."
)
DATABASE_BUSY_MESSAGE = _("The database is busy, so this was not saved. Try again.")
DATABASE_UNWRITABLE_MESSAGE = _(
    "The database file cannot be read or written. "
    "Check the free space and the permissions of the data folder, then try again."
)
DATABASE_CORRUPT_MESSAGE = _("The database is damaged. Restore a backup into a new data folder.")

_MESSAGE_BY_ERRNO = dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), DISK_FULL_MESSAGE)
_MESSAGE_BY_SQLITE_CODE = {
    sqlite3.SQLITE_FULL: DISK_FULL_MESSAGE,
    sqlite3.SQLITE_BUSY: DATABASE_BUSY_MESSAGE,
    sqlite3.SQLITE_IOERR: DATABASE_UNWRITABLE_MESSAGE,
    sqlite3.SQLITE_CANTOPEN: DATABASE_UNWRITABLE_MESSAGE,
    sqlite3.SQLITE_READONLY: DATABASE_UNWRITABLE_MESSAGE,
    sqlite3.SQLITE_CORRUPT: DATABASE_CORRUPT_MESSAGE,
    sqlite3.SQLITE_NOTADB: DATABASE_CORRUPT_MESSAGE,
}
_MESSAGE_BY_SQLSTATE = {
    "53100": DISK_FULL_MESSAGE,
    "40001": DATABASE_BUSY_MESSAGE,
    "40P01": DATABASE_BUSY_MESSAGE,
    "XX001": DATABASE_CORRUPT_MESSAGE,
    **dict.fromkeys(
        ("08000", "08003", "08006", "53300", "57P01", "57P02", "57P03"),
        DATABASE_UNREACHABLE_MESSAGE,
    ),
}


def describe_operational_error(error: BaseException | None) -> str | None:
    """Return the message for a disk or database failure in the chain of `error`, or None.

    The root cause takes precedence, because cleanup after a failure often fails too.
    """
    if error is None:
        return None
    cause = error.__cause__ if error.__suppress_context__ else error.__context__
    return describe_operational_error(cause) or _get_error_message(error)


def _get_error_message(error: BaseException) -> str | None:
    if isinstance(error, OSError):
        return _MESSAGE_BY_ERRNO.get(error.errno or 0)
    if isinstance(error, sqlite3.Error):
        # The high bits are the extended result code. A write-lock timeout has no code.
        code = getattr(error, "sqlite_errorcode", None)
        if code is None:
            return DATABASE_BUSY_MESSAGE if "locked" in str(error) else None
        return _MESSAGE_BY_SQLITE_CODE.get(code & 0xFF)
    if state := getattr(error, "sqlstate", None):
        return _MESSAGE_BY_SQLSTATE.get(state)
    # An error without an SQLSTATE was raised by the client, not by the server.
    is_client_side = getattr(error.__cause__, "sqlstate", "") is None
    if is_client_side and isinstance(error, OperationalError | InterfaceError):
        return DATABASE_UNREACHABLE_MESSAGE
    return None
