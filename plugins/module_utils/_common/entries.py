"""An option that is a list of mappings, such as rules. It may come as YAML, as JSON, or as the text of either."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .errors import InvalidOption
from .parsing import is_blank, shown

_MOST_ENTRIES = 100
_LONGEST_TEXT = 100_000
_NULL = "tag:yaml.org,2002:null"
_QUOTE_IT = "Put quotes around a value that starts with *, ! or &."


def parse(option: str, value: object, variable: str) -> list[object]:
    """`variable` is the role's name for the option, which people paste along with the value."""
    if isinstance(value, str):
        value = _load(option, value)
    if isinstance(value, Mapping) and len(value) == 1 and (option in value or variable in value):
        value = next(iter(value.values()))
    if is_blank(value):
        return []
    if isinstance(value, Mapping):
        return [value]
    if not isinstance(value, list):
        raise InvalidOption(option, f"{shown(value)} is not a list of mappings, in YAML or JSON.")
    if len(value) > _MOST_ENTRIES:
        raise InvalidOption(option, f"it may hold at most {_MOST_ENTRIES} entries.")
    return value


def fields(label: str, entry: object, known: Sequence[str]) -> dict[str, Any]:
    """The entry with its keys in lower case. A key that is unknown or has no value is refused, as it could widen."""
    if not isinstance(entry, Mapping):
        raise InvalidOption(label, f"{shown(entry)} is not a mapping of {', '.join(known)}.")
    found = {}
    for given, value in entry.items():
        key = str(given).strip().lower()
        if key not in known:
            raise InvalidOption(label, f"there is no key {shown(given)}. The keys are {', '.join(known)}.")
        if key in found:
            raise InvalidOption(label, f"the key {key} is given twice.")
        if is_blank(value):
            raise InvalidOption(f"{label}.{key}", "it has no value. Give it one, or leave the key out.")
        found[key] = value
    return found


def require(label: str, found: Mapping[str, Any], *keys: str) -> None:
    for key in keys:
        if key not in found:
            raise InvalidOption(label, f"it needs the key {key}.")


def texts(label: str, value: object) -> list[str]:
    """A list of texts, or one text."""
    items = value if isinstance(value, list) else [value]
    if any(isinstance(item, (list, Mapping)) or is_blank(item) for item in items):
        raise InvalidOption(label, "it must be a list of texts, none of them empty.")
    return [str(item) for item in items]


def _load(option: str, text: str) -> object:
    import yaml

    if len(text) > _LONGEST_TEXT:
        raise InvalidOption(option, f"as text, it may hold at most {_LONGEST_TEXT} characters.")
    if "datetime.date" in text:
        raise InvalidOption(option, "Ansible's templating has garbled a date in it. Put quotes around the date.")
    # Text that is copied from a web page is often indented with no-break spaces.
    text = text.replace("\N{NO-BREAK SPACE}", " ").expandtabs(2)
    try:
        # YAML would drop the !gpu of a selector in silence.
        if any(isinstance(token, (yaml.TagToken, yaml.AnchorToken, yaml.AliasToken)) for token in yaml.scan(text)):
            raise InvalidOption(option, f"it holds a YAML tag or alias. {_QUOTE_IT}")
        return _value_of(option, yaml.compose(text, Loader=yaml.SafeLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1
        raise InvalidOption(option, f"line {line} is not valid YAML or JSON ({error.problem}). {_QUOTE_IT}") from None
    except (yaml.YAMLError, RecursionError):
        raise InvalidOption(option, "it is not valid YAML or JSON.") from None


def _value_of(option: str, node: Any) -> object:
    """Every scalar but null stays a text, so that 010 and no are what was typed."""
    import yaml

    if isinstance(node, yaml.SequenceNode):
        return [_value_of(option, item) for item in node.value]
    if not isinstance(node, yaml.MappingNode):
        return None if node is None or node.tag == _NULL else node.value
    mapping = {}
    for key, value in node.value:
        name = str(_value_of(option, key))
        # Two rules with a dash missing between them would become one, with the keys of both.
        if name in mapping:
            line = key.start_mark.line + 1
            raise InvalidOption(option, f"the key {shown(name)} comes again in line {line}. Is a dash missing?")
        mapping[name] = _value_of(option, value)
    return mapping
