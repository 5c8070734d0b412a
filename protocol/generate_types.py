#!/usr/bin/env python3
"""Writes the Python and TypeScript clients' types from schema.json. Run it after changing that."""
from __future__ import annotations

import json
import keyword
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

PROTOCOL = Path(__file__).resolve().parent
CLIENTS = PROTOCOL.parent / "client-examples"
NOTICE = "Generated from protocol/schema.json by protocol/generate_types.py. Do not edit."
COLUMNS = 100
# Fields that the server gives in more forms than it first did, though only to a program that has
# sent one. A union would stop older programs that compute with them from passing a type check.
UNCHECKED = {("Sprite", "damping")}


@dataclass
class Language:
    """How a language spells each kind of type."""

    primitives: dict[str, str]
    array: str
    record: str
    choice: str
    choice_separator: str
    reference: str = "{}"
    union_in_array: str = "{}"

    def spell(self, schema: Schema) -> str:
        if "$ref" in schema:
            return self.reference.format(schema["$ref"].rsplit("/", 1)[1])
        if "anyOf" in schema:
            return " | ".join(map(self.spell, schema["anyOf"]))
        if "enum" in schema:
            return self.choice.format(self.choice_separator.join(map(json.dumps, schema["enum"])))
        if "const" in schema:
            return self.primitives[json.dumps(schema["const"])]
        if "prefixItems" in schema:
            return self.record.format(", ".join(map(self.spell, schema["prefixItems"])))
        if "items" in schema:
            item = self.spell(schema["items"])
            return self.array.format(self.union_in_array.format(item) if " | " in item else item)
        return self.primitives[schema.get("type", schema.get("contentEncoding", "any"))]


PYTHON_PRIMITIVES = {
    "number": "float", "integer": "int", "string": "str", "boolean": "bool", "null": "None",
    "false": "Literal[False]", "base64": "bytes", "any": "Any", "unchecked": "Any",
}
# A fixed-length array arrives as a list and is often written as a tuple, so it is a Sequence.
PYTHON = Language(PYTHON_PRIMITIVES, "Sequence[{}]", "Sequence[Any]", "Literal[{}]", ", ")
PYTHON_OUTSIDE = replace(PYTHON, reference="t.{}")
TYPESCRIPT = Language(
    {
        "number": "number", "integer": "number", "string": "string", "boolean": "boolean",
        "null": "null", "false": "false", "base64": "Uint8Array", "any": "unknown",
        "unchecked": "any",
    },
    "{}[]", "[{}]", "{}", " | ", union_in_array="({})",
)


def fields(schema: Schema) -> Iterator[tuple[str, Schema, bool]]:
    # A map that has several forms is typed as its first, which is the one that comes by default.
    required = schema.get("required", []) + schema.get("oneOf", [{}])[0].get("required", [])
    for name, field in schema["properties"].items():
        yield name, field, name in required


def python_dict(name: str, schema: Schema) -> Iterator[str]:
    # The call syntax, because "as" and "from" cannot be attributes.
    yield f'{name} = TypedDict("{name}", {{'
    for key, field, required in fields(schema):
        spelling = PYTHON.spell(field).replace(f"[{name}]", f'["{name}"]')
        yield f'    "{key}": {f"Required[{spelling}]" if required else spelling},'
    yield "}, total=False)"


def python_types(schema: Schema) -> Iterator[str]:
    yield f"# {NOTICE}"
    yield '"""The maps that go to and come from the server."""'
    yield "from collections.abc import Sequence"
    yield "from typing import Any, Literal"
    yield ""
    yield "from typing_extensions import Required, TypeAlias, TypedDict"
    for name, definition in schema["$defs"].items():
        yield ""
        yield f"# {definition['description']}"
        if "properties" in definition:
            yield from python_dict(name, definition)
        else:
            opening, spelling = f"{name}: TypeAlias = ", PYTHON.spell(definition)
            fits = len(opening + spelling) <= COLUMNS
            yield opening + (spelling if fits else f"(\n    {spelling}\n)")


def python_method(name: str, method: Schema) -> Iterator[str]:
    parameters = []
    for key, field, required in fields(method["params"]):
        if key != "room":
            spelling = PYTHON_OUTSIDE.spell(field)
            suffix = "_" if keyword.iskeyword(key) else ""
            parameters.append(f"{key}{suffix}: {spelling}{'' if required else ' | None = None'}")
    parameters = ["self", "*", *parameters] if parameters else ["self"]
    in_room = "room" in method["params"]["properties"]
    opening = f"    def {(name.removeprefix('room.') if in_room else name).replace('.', '_')}("
    closing = f") -> {PYTHON_OUTSIDE.spell(method['result'])}:"
    yield f'    @remote("{name}")'
    if len(line := opening + ", ".join(parameters) + closing) <= COLUMNS:
        yield line
    else:
        yield opening
        yield from (f"        {parameter}," for parameter in parameters)
        yield f"    {closing}"
    yield f'        """{method["description"]}"""'


def python_methods(schema: Schema) -> Iterator[str]:
    yield f"# {NOTICE}"
    yield '# mypy: disable-error-code="empty-body"'
    yield '"""A signature for each of the server\'s methods; `remote` supplies the body."""'
    yield "from collections.abc import Sequence"
    yield "from typing import Any, Literal"
    yield ""
    yield "from . import types as t"
    yield "from .remote import remote"
    for title, in_room in (("ServerMethods", False), ("RoomMethods", True)):
        yield from ("", "", f"class {title}:")
        yield f'    """The methods that take {"a" if in_room else "no"} room."""'
        for name, method in schema["methods"].items():
            if ("room" in method["params"]["properties"]) == in_room:
                yield ""
                yield from python_method(name, method)


def typescript_fields(schema: Schema, indent: str) -> Iterator[str]:
    for key, field, required in fields(schema):
        if field.get("type") == "unchecked":
            yield f"{indent}// eslint-disable-next-line @typescript-eslint/no-explicit-any"
        yield f"{indent}{key}{'' if required else '?'}: {TYPESCRIPT.spell(field)};"


def typescript_types(schema: Schema) -> Iterator[str]:
    yield f"// {NOTICE}"
    for name, definition in schema["$defs"].items():
        yield from ("", f"/** {definition['description']} */")
        if "properties" in definition:
            yield from (f"export interface {name} {{", *typescript_fields(definition, "  "), "}")
        elif "items" in definition and "maxItems" in definition:
            items = [definition["items"]] * definition["maxItems"]
            yield f"export type {name} = {TYPESCRIPT.spell({'prefixItems': items})};"
        else:
            line = f"export type {name} = {TYPESCRIPT.spell(definition)};"
            yield line if len(line) <= COLUMNS else line.replace("= ", "=\n  ", 1)
    yield from ("", "export interface Methods {")
    for name, method in schema["methods"].items():
        yield from (f"  /** {method['description']} */", f'  "{name}": {{')
        if method["params"]["properties"]:
            yield from ("    params: {", *typescript_fields(method["params"], " " * 6), "    };")
        else:
            yield "    params: Record<string, never>;"
        yield from (f"    result: {TYPESCRIPT.spell(method['result'])};", "  };")
    yield from ("}", "", "export interface Events {")
    yield from (f"  {name}: {TYPESCRIPT.spell(body)};" for name, body in schema["events"].items())
    yield "}"


def generate() -> dict[Path, str]:
    schema = json.loads((PROTOCOL / "schema.json").read_text())
    for name, field in UNCHECKED:
        schema["$defs"][name]["properties"][field] = {"type": "unchecked"}
    writers = {
        CLIENTS / "python/ledge/types.py": python_types,
        CLIENTS / "python/ledge/methods.py": python_methods,
        CLIENTS / "typescript/src/types.ts": typescript_types,
    }
    return {path: "\n".join(write(schema)) + "\n" for path, write in writers.items()}


if __name__ == "__main__":
    for path, text in generate().items():
        path.write_text(text)
