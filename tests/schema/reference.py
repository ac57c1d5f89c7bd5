"""Writes the tables of docs/reference/config.md from `trainer schema`: reference.py TRAINER."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs" / "reference" / "config.md"
MARK = "<!-- `./bootstrap reference` writes all below from the option declarations. -->\n"
NOUNS = {"integer": "integer", "number": "number", "boolean": "boolean", "string": "path"}
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
# For each of these kinds, the section of optimizers.md that has its equations.
EQUATIONS = {
    "optimizer": "rules",
    "schedule": "schedules",
    "regularizer": "regularizers",
    "constraint": "constraints",
}


def load_schema(trainer):
    return json.loads(subprocess.run([trainer, "schema"], check=True, capture_output=True).stdout)


def spell(value):
    """Returns the value as a config would write it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        short = f"{value:g}" if float(f"{value:g}") == value else repr(value).removesuffix(".0")
        return short.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")
    if isinstance(value, list):
        return f"[{', '.join(map(spell, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {spell(item)}" for key, item in value.items()) + "}"
    return value


def forms_of(schema):
    """Returns the alternatives that a key takes, without null and the other letter cases."""
    forms = schema.get("anyOf", [schema])
    return [form for form in forms if form.get("type") != "null" and "pattern" not in form]


def describe_scalar(form):
    """Returns a noun with its range, such as "number in [0, 1)" or "integer ≥ 1"."""
    noun = NOUNS[form["type"]]
    low = form.get("minimum", form.get("exclusiveMinimum"))
    high = form.get("maximum", form.get("exclusiveMaximum"))
    if low is not None and high is not None:
        ends = "[" if "minimum" in form else "(", "]" if "maximum" in form else ")"
        return f"{noun} in {ends[0]}{spell(low)}, {spell(high)}{ends[1]}"
    bounds = [f"{sign} {spell(form[key])}" for key, sign in BOUNDS.items() if key in form]
    return " ".join([noun, *bounds])


def describe_form(form):
    """Returns the phrases for one alternative. A choice of words has a phrase for each word."""
    if "$ref" in form:
        kind = form["$ref"].rpartition("/")[2]
        return [f"[{kind} type](#{kind}-types)"]
    if "enum" in form:
        return [f"`{word}`" for word in form["enum"]]
    if isinstance(form["type"], list):
        return ["text"]
    if form["type"] == "array":
        return [f"list ({describe(form['items'])})" if "items" in form else "list"]
    if form["type"] == "object":
        entry = form.get("additionalProperties") if "properties" not in form else None
        return [f"map by name ({describe(entry)})" if entry else "map"]
    return [describe_scalar(form)]


def describe(schema):
    """Returns the values that a key takes, in words."""
    patterns = " ".join(form.get("pattern", "") for form in schema.get("anyOf", []))
    if "%" in patterns:
        return (
            "[length](optimizers.md#lengths)" if "[eE]poch" in patterns else "number or percentage"
        )
    forms = forms_of(schema)
    # A lone item stands for a list of one; the page says that once.
    items = [item for form in forms if "items" in form for item in forms_of(form["items"])]
    *others, last = (
        phrase for form in forms if form not in items for phrase in describe_form(form)
    )
    return f"{', '.join(others)} or {last}" if others else last


def row_of(key, option):
    default = f"`{spell(option['default'])}`" if option.get("default", []) != [] else ""
    return f"`{key}`", default, describe(option), option["description"]


def table(rows):
    lines = [("Key", "Default", "Values", "Meaning"), ("---",) * 4, *rows]
    escaped = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in escaped)


def inner_section(key, option):
    """Returns the path and schema of the section in an option, if that has fixed keys."""
    for form in forms_of(option):
        if form.get("additionalProperties") is False:
            return key, form
        for container, name in (("items", "N"), ("additionalProperties", "NAME")):
            if container in form and (found := inner_section(f"{key}.{name}", form[container])):
                return found
    return None


def key_rows(section, prefix=""):
    """Yields a row for each key of the section, and for each key of the sections within it."""
    for key, option in section["properties"].items():
        yield row_of(prefix + key, option)
        if inner := inner_section(prefix + key, option):
            yield from key_rows(inner[1], inner[0] + ".")


def key_tables(schema):
    """Yields the table of the top-level keys, and then a table for each section."""
    top_rows, sections = [], []
    for key, option in schema["properties"].items():
        name, *cells = row_of(key, option)
        if inner := inner_section(key, option):
            path, section = inner
            name = f"[{name}](#{path.replace('.', '').lower()})"
            sections.append(f"## {path}\n\n{table(key_rows(section))}")
        top_rows.append((name, *cells))
    yield f"## Top level\n\n{table(top_rows)}"
    yield from sections


def type_tables(kind, forms):
    """Yields the section of one kind, such as the optimizers, with a table for each type."""
    rows_by_type = {
        f"`{form['title']}`": [
            row_of(key, option) for key, option in form["properties"].items() if key != "type"
        ]
        for form in forms
    }
    yield f"## {kind} types\n"
    yield f"The types are {', '.join(rows_by_type)}.\n"
    if kind in EQUATIONS:
        yield f"[Optimizers](optimizers.md#{EQUATIONS[kind]}) gives their equations.\n"
    if bare := [name for name, rows in rows_by_type.items() if not rows]:
        yield f"There are no options for {', '.join(bare)}.\n"
    for name, rows in rows_by_type.items():
        if rows:
            yield f"### {kind} {name}\n\n{table(rows)}"


def current_page(schema):
    parts = [PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK, *key_tables(schema)]
    forms_by_kind = defaultdict(list)
    for name, form in schema["definitions"].items():
        if "." in name:
            forms_by_kind[name.partition(".")[0]].append(form)
    for kind, forms in forms_by_kind.items():
        parts.extend(type_tables(kind, forms))
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(current_page(load_schema(sys.argv[1])), encoding="utf-8")
