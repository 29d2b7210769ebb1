"""What the engine knows of a database's URL: where it names a file, and where a password."""

import re

# These take too much rather than too little, since a password may hold any character.
_AFTER_USER = re.compile(r"(://[^:/]*):.*(?=@)", re.DOTALL)
_AS_OPTION = re.compile(
    r"[?&\s][^?&\s]{0,500}(password|passwd|pwd|secret|token)\w*(=|%3d).*", re.DOTALL | re.IGNORECASE
)
# A web address is no database's, and may be the user's data.
_IN_TEXT = re.compile(r"\b(?!https?:)[a-z][\w+]{0,40}://[^\s<]+")


def split_file(url: str) -> tuple[str, str]:
    """What comes before the path of an SQLite file, and the path. For a server, the URL and ""."""
    match = re.match(r"sqlite(\+pysqlite)?:///", url)
    return (match[0], url[match.end() :]) if match else (url, "")


def is_database_url(value: object) -> bool:
    return isinstance(value, str) and _IN_TEXT.match(value.strip()) is not None


def without_password(url: str) -> str:
    return _AS_OPTION.sub("", _AFTER_USER.sub(r"\1", url))


def without_passwords_in(text: str) -> str:
    """For any text that may quote such URLs."""
    return _IN_TEXT.sub(lambda match: without_password(match[0]), text)
