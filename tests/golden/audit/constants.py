"""Finds the tuning constants of the simulation, and the ways to change each."""
import re
from pathlib import Path
from typing import Iterator, NamedTuple

MODULES = "dynamics", "world", "geometry", "script", "sim"
# A macro or an enumerator whose value has a number in it.
DEFINITION = re.compile(r"^(?:#define| +) (?P<name>[A-Z][A-Z_0-9]+) (?:= )?"
                        r"(?P<value>[^,{}\n]*\b\d[^,{}\n]*?),? *(?://.*)?$", re.MULTILINE)
RULES_TABLE = "world/rules.c"
RULES_FIELD = re.compile(r"\.(?P<name>\w+) = (?P<value>[^,{}\n]+)")
NEAR_ONE = re.compile(r"0\.9|\(1 [-+]")


class Constant(NamedTuple):
    label: str  # such as "dynamics/sleep/sleep.c:REST_FALL_S" or "world/rules.c:2.clips_cores"
    path: Path
    definition: re.Match[str]

    def changes(self, factor: int) -> list[str]:
        """Each is a suffix for the value."""
        is_switch = self.definition["value"] in ("true", "false")
        return ["^ 1"] if is_switch else [f"/ {factor}", f"* {factor}"]

    def changed(self, change: str) -> str:
        """The text of its file, with that change."""
        text, value = self.definition.string, self.definition["value"]
        start, end = self.definition.span("value")
        # What matters in a cosine is its distance from 1.
        new = f"1 - (1 - ({value})) {change}" if NEAR_ONE.match(value) else f"({value}) {change}"
        return f"{text[:start]}({new}){text[end:]}"


def find(server: Path) -> Iterator[Constant]:
    for module in MODULES:
        for path in sorted((server / module).rglob("*.[ch]")):
            for definition in DEFINITION.finditer(path.read_text()):
                yield Constant(f"{path.relative_to(server)}:{definition['name']}", path, definition)
    for field in RULES_FIELD.finditer((server / RULES_TABLE).read_text()):
        if field["name"] == "number":
            row = field["value"]
        else:
            yield Constant(f"{RULES_TABLE}:{row}.{field['name']}", server / RULES_TABLE, field)
