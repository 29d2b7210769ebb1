"""Changing settings as they are written, before they are validated."""

from collections.abc import Mapping, Sequence
from typing import Any

from kernelflow.settings.description import Kind, Setting


def with_setting(
    written: Mapping[str, Any], declared: Mapping[str, Setting], path: Sequence[str], value: Any
) -> dict[str, Any]:
    """Set the value at `path`, or with None take it out. A list's items are named 0, 1, ….

    The new value displaces what cannot stand beside it: `gamma` displaces `sigma`, and a kernel's
    new `type` the parameters of the old one.
    """
    name, *deeper = path
    setting = declared.get(name)
    if deeper:
        value = _with_nested(written.get(name), setting, deeper, value)
    rivals = setting.rivals if setting and value is not None else ()
    changed = {key: old for key, old in {**written, name: value}.items() if key not in rivals}
    if value is None:
        del changed[name]
    return changed


def by_place(items: Sequence[Any]) -> dict[str, Any]:
    """A list's items under the names that a path gives them."""
    return {str(place): item for place, item in enumerate(items)}


def _with_nested(old: Any, setting: Setting | None, path: Sequence[str], value: Any) -> Any:
    if isinstance(old, list):
        items = by_place(old)
        changed = with_setting(items, setting.nested(old) if setting else {}, path, value)
        # With a place that the list lacks it stays a mapping, for validation to refuse.
        return list(changed.values()) if changed.keys() <= items.keys() else changed
    inner = dict(old) if isinstance(old, Mapping) else {}
    if setting is None or setting.kind is not Kind.VARIANT:
        return with_setting(inner, {}, path, value) or None
    inner = {"type": setting.variant_name(old), **inner}
    if list(path) == ["type"]:
        stale = setting.nested(old).keys() - setting.nested(value).keys()
        inner = {key: item for key, item in inner.items() if key not in stale}
    return with_setting(inner, setting.nested(old), path, value)
