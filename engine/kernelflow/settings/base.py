"""The base of every group of settings."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic_core import PydanticCustomError

from kernelflow.errors import suggest
from kernelflow.files import is_garbled
from kernelflow.settings.description import Kind, Setting, describe_settings, fold
from kernelflow.settings.hints import SomeOf
from kernelflow.yaml_text.scalars import as_text


class Settings(BaseModel):
    """A frozen group of settings, read as people type them."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        settings = describe_settings(cls)
        meant: dict[str, Any] = {}
        for name, value in given.items():
            setting = settings.get(name)
            if setting is None:
                _refuse_decimal_comma(name, value, meant)
                meant[name] = value
            elif value is not None:  # A blank value takes the default.
                _refuse_rivals(setting, meant)
                meant[name] = _tidied(setting, value)
        return meant


class Variant(Settings):
    """One of a setting's alternatives, such as a kernel. Its field `type` is its name."""

    title: ClassVar[str]

    def remark(self) -> str | None:
        """A consequence of these values that is worth showing beside them."""
        return None


def _refuse_rivals(setting: Setting, given: Mapping[str, Any]) -> None:
    for rival in setting.rivals:
        if rival in given:
            raise _refusal(setting.name, f"Give '{rival}' or '{setting.name}', not both.")


def _refuse_decimal_comma(name: object, value: Any, before: Mapping[str, Any]) -> None:
    """YAML reads `{sigma: 0,5}` as `sigma: 0` and a blank setting called 5."""
    last, whole = next(reversed(list(before.items())), ("", None))
    if str(name).isdigit() and value is None and isinstance(whole, int):
        raise _refusal(last, f"Write '{last}' with a decimal point: {whole}.{name}.")


def _refusal(name: str, message: str) -> PydanticCustomError:
    return PydanticCustomError("refusal", "{text}", {"text": message, "at": name})


def _tidied_items(setting: Setting, value: Any) -> Any:
    # This is what remains of a list after a path has named an item that it lacks.
    if isinstance(value, Mapping) and "0" in value:
        message = f"'{setting.name}' has no item {list(value)[-1]}. Its items count from 0."
        raise _refusal(setting.name, message)
    if not isinstance(value, list | tuple):
        return value
    return [_tidied(setting.item(str(place)), item) for place, item in enumerate(value)]


def _known_words(name: str, given: list[Any], known: tuple[str, ...]) -> list[str]:
    for word in given:
        if fold(str(word)) not in known:
            raise _refusal(name, f"'{name}' cannot take '{word}'. {suggest(word, known)}")
    return list(dict.fromkeys(map(fold, given)))


def _tidied(setting: Setting, value: Any) -> Any:
    scalar = isinstance(value, str | int | float)
    match setting.kind:
        case Kind.CHOICE if isinstance(value, str) and value not in setting.choices:
            return fold(value) if fold(value) in setting.choices else value
        case Kind.PATH if isinstance(value, str) and is_garbled(value):
            raise _refusal(
                setting.name,
                f"The path {value!r} holds a control character: in double quotes, a backslash "
                "makes one. Write the path with / or in 'single quotes'.",
            )
        case Kind.TEXT | Kind.COLUMN | Kind.PATH if scalar:
            return as_text(value)
        case Kind.TEXTS if (offered := setting.hint(SomeOf)) and (
            scalar or isinstance(value, list)
        ):
            return _known_words(setting.name, [value] if scalar else value, offered.words)
        case Kind.NUMBERS if scalar:
            return [value]
        case Kind.TEXTS | Kind.COLUMNS if scalar or isinstance(value, list):
            items = [value] if scalar else value
            return [as_text(item) if isinstance(item, int | float) else item for item in items]
        case Kind.NUMBER | Kind.INTEGER if isinstance(value, bool):
            return as_text(value)  # Refused as text, where pydantic would take it for 1.
        case Kind.VARIANT if scalar or isinstance(value, Mapping):
            return {**({} if scalar else value), "type": setting.variant_name(value)}
        case Kind.VARIANTS:
            return _tidied_items(setting, value)
    return value
