"""The records of a JSON or JSON Lines file, with each number as it was written."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from kernelflow.extend import FileError, listing, suggest

Record = dict[str, Any]
_SPACE = re.compile(r"[ \t\r\n]*")
_SHAPE = 'Save it as a list of records, like [{"x": 1}, {"x": 2}], or with a record on each line.'


class Number(str):
    """As a float, a long id would be rounded before anyone could tell."""

    __slots__ = ()


def parse_records(text: str, source: str, key: str | None) -> tuple[list[Record], list[str]]:
    """With a note if they had to be looked for under a key. Raises `FileError`."""
    try:
        values = list(_values(text))
    except json.JSONDecodeError as error:
        raise FileError(
            f"{source} is not valid JSON, on line {error.lineno} at character {error.colno}: "
            f"{error.msg.removesuffix(' at')}. Correct it there.",
            "path",
        ) from error
    notes = []
    if key is None and len(values) == 1 and (key := _key_of_records(values[0], source)):
        notes.append(f"Only the records under '{key}' were read. Set 'records' to it to confirm.")
    if key is not None:
        values = [_under(value, key) for value in values]
    records = [one for value in values for one in (value if isinstance(value, list) else [value])]
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            found = as_json(record)[:40]
            raise FileError(f"Item {number} of {source} is no record: {found}. {_SHAPE}", "path")
    if not any(records):
        raise FileError(f"{source} holds no values. Choose a file that holds a table.", "path")
    return records, notes


def flattened(record: Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """`{"a": {"b": 1}}` gives `a.b`."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def as_json(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(as_json, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{as_json(key)}: {as_json(one)}' for key, one in value.items())}}}"
    return str(value) if isinstance(value, Number) else json.dumps(value, ensure_ascii=False)


def unique_keys(pairs: list[tuple[str, Any]]) -> Record:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise FileError(f"A record has '{key}' twice, and one would be lost. Rename it.", "path")
    return record


def _values(text: str) -> Iterator[Any]:
    """One for a JSON file, and one for each line of JSON Lines."""
    decoder = json.JSONDecoder(
        object_pairs_hook=unique_keys,
        parse_int=Number,
        parse_float=Number,
        # Python writes NaN and Infinity, although JSON has neither.
        parse_constant=lambda word: None if word == "NaN" else Number(word),
    )
    place = 0
    while (space := _SPACE.match(text, place)) and space.end() < len(text):
        value, place = decoder.raw_decode(text, space.end())
        yield value


def _key_of_records(whole: Any, source: str) -> str | None:
    """A lone object may be one record, or hold a list of them, or hold columns."""
    if not isinstance(whole, dict):
        return None
    lists = {key: one for key, one in flattened(whole) if isinstance(one, list) and one}
    keys = [key for key, value in lists.items() if isinstance(value[0], dict)]
    if len(keys) > 1:
        message = f"{source} has records under {listing(keys)}. Set 'records' to one of them."
        raise FileError(message, "records")
    if not keys and (lists or (whole and all(isinstance(one, dict) for one in whole.values()))):
        raise FileError(
            f"{source} is one object, whose keys ({listing(whole)}) may stand for columns or for "
            f"rows. {_SHAPE} In pandas, use orient='records'.",
            "path",
        )
    return keys[0] if keys else None


def _under(value: Any, key: str) -> Any:
    """Dots in the key go deeper."""
    known = dict(flattened(value)) if isinstance(value, dict) else {}
    if not isinstance(known.get(key), list):
        lists = [name for name, one in known.items() if isinstance(one, list)]
        raise FileError(f"There is no list under '{key}'. {suggest(key, lists)}", "records")
    return known[key]
