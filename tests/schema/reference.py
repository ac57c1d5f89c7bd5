"""Writes the lists of keys in docs/reference/config.md from `trainer schema`: reference.py TRAINER."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs" / "config.md"
MARK = "<!-- `./bootstrap reference` writes all below from the option declarations. -->\n"
NOUNS = {"integer": "integer", "number": "number", "boolean": "boolean", "string": "path"}
# The equations there define these kinds' options.
EXPLAINED = {
    "optimizer": "rules",
    "schedule": "schedules",
    "regularizer": "regularizers",
    "constraint": "constraints",
}
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def load_schema(trainer):
    return json.loads(subprocess.run([trainer, "schema"], check=True, capture_output=True).stdout)


def spell(value):
    """As a config would write it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        short = f"{value:g}" if float(f"{value:g}") == value else repr(value).removesuffix(".0")
        return short.replace("e+0", "e").replace("e-0", "e-")
    if isinstance(value, list):
        return f"[{', '.join(map(spell, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {spell(item)}" for key, item in value.items()) + "}"
    return value


def forms_of(schema):
    """The alternatives, other than null and the other letter cases."""
    forms = schema.get("anyOf", [schema])
    return [form for form in forms if form.get("type") != "null" and "pattern" not in form]


def describe_form(form):
    if "$ref" in form:
        kind = form["$ref"].rpartition("/")[2]
        return f"[{kind}](#{kind}-types)"
    if "enum" in form:
        return ", ".join(f"`{word}`" for word in form["enum"])
    if isinstance(form["type"], list):
        return "text"
    if form["type"] == "array":
        return f"list of {describe(form['items'])}" if "items" in form else "list"
    if form["type"] == "object":
        entry = form.get("additionalProperties") if "properties" not in form else None
        return f"{{name: {describe(entry)}}}" if entry else "map"
    low = form.get("minimum", form.get("exclusiveMinimum"))
    high = form.get("maximum", form.get("exclusiveMaximum"))
    if low is not None and high is not None:
        ends = "[" if "minimum" in form else "(", "]" if "maximum" in form else ")"
        return f"{NOUNS[form['type']]} {ends[0]}{spell(low)}, {spell(high)}{ends[1]}"
    bounds = [f"{sign}{spell(form[key])}" for key, sign in BOUNDS.items() if key in form]
    return " ".join([NOUNS[form["type"]], *bounds])


def describe(schema):
    forms = forms_of(schema)
    if any("%" in form.get("pattern", "") for form in schema.get("anyOf", [])):
        return "[length](optimizers.md#lengths)"
    # A lone item stands for a list of one; the page says that once.
    items = [item for form in forms if "items" in form for item in forms_of(form["items"])]
    return ", ".join(describe_form(form) for form in forms if form not in items)


def bullets(rows):
    """Each row is a name, what stands in brackets after it, and its meaning."""
    lines = (f"- {name} ({facts}): {meaning}\n" for name, facts, meaning in rows)
    # Such a default shows the type.
    return re.sub(r"(: (?:true|false)`) \(boolean\)", r"\1", "".join(lines))


def inner_section(key, option):
    """The path and the keys of the section that an option holds, if its keys are fixed."""
    for form in forms_of(option):
        if form.get("additionalProperties") is False:
            return key, form
        for container, name in (("items", "N"), ("additionalProperties", "NAME")):
            if container in form and (found := inner_section(f"{key}.{name}", form[container])):
                return found
    return None


def key_rows(section, prefix=""):
    """A row for each key, and for those of the sections within it."""
    for key, option in section["properties"].items():
        default = f": {spell(option['default'])}" if option.get("default", []) != [] else ""
        yield f"`{prefix}{key}{default}`", describe(option), option["description"]
        if inner := inner_section(prefix + key, option):
            yield from key_rows(inner[1], inner[0] + ".")


def key_tables(schema):
    rows = [row for row in key_rows(schema) if "." not in row[0].partition(":")[0]]
    yield "## Top level\n\n" + bullets(rows)
    for key, option in schema["properties"].items():
        if inner := inner_section(key, option):
            yield f"## {inner[0]}\n\n" + bullets(key_rows(inner[1]))


def type_tables(kind, forms):
    """Each type with its defaults, then each option once."""
    types = defaultdict(list)
    meanings = {}
    for form in forms:
        options = {key: option for key, option in form["properties"].items() if key != "type"}
        settings = [
            f"{key}: {spell(option['default'])}" if "default" in option else key
            for key, option in options.items()
        ]
        types[f": `{', '.join(settings)}`" if settings else ""].append(f"`{form['title']}`")
        meanings |= options
    lines = (f"- {', '.join(names)}{settings}\n" for settings, names in types.items())
    yield f"## {kind} types\n\n" + "".join(lines)
    if kind in EXPLAINED:
        yield f"[Their equations](optimizers.md#{EXPLAINED[kind]}) define the options.\n"
        return
    yield "Their options:\n\n" + bullets(
        (f"`{key}`", describe(option), option["description"]) for key, option in meanings.items()
    )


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
