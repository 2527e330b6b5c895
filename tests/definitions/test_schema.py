"""The editors' JSON Schema and the reference page keep up with the table of keys."""

import json

import pytest
from jsonschema import Draft7Validator

from definitions.shop import changed, split
from harness import PACKAGE
from schema.generate import SCHEMA, build_schema, read_kinds

VALIDATOR = Draft7Validator(json.loads(SCHEMA.read_text()))


def is_valid(changes):
    lists, variables = split(changed(changes))
    return VALIDATOR.is_valid({"vars": variables, "exposures": [{"name": "any", "config": {"meta": {"ab": lists}}}]})


def test_schema_is_up_to_date():
    Draft7Validator.check_schema(VALIDATOR.schema)
    assert VALIDATOR.schema == build_schema(read_kinds()), "Run: python schema/generate.py"


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ("", True),
        ("ab_other: 1, ab_defaults: {dimensions: [platform, [platform, page]]}", True),
        ("term: {sum: [searches], groupby: page, window: {from: 0, to: 7d}, cap: p99}", True),
        ("experiment: {variants: [0, {name: 1}], guardrails: [net, {metric: subject, margin: 0.01}]}", True),
        ("experiment: {primary: net, assign: {slots: [0, 20], overrides: [{unit_id: 1, variant: a}]}}", True),
        ("experiment: {gaurdrails: [net]}", False),
        ("experiment: {variants: [control, on]}", False),
        ("experiment: {alpha: 5}", False),
        ("term: {groupby: page}", False),
        ("metrics: {name: net, formula: subject}", False),
        ("fact: {source: [raw]}", False),
    ],
)
def test_schema_judges(changes, expected):
    assert is_valid(changes) == expected


def test_reference_names_every_key():
    page = (PACKAGE / "docs" / "reference.md").read_text()
    entries = [
        entry.get("anyOf", [entry])[0] for kind, entry in VALIDATOR.schema["definitions"].items() if kind != "holder"
    ]
    assert {key for entry in entries for key in entry["properties"] if f"`{key}`" not in page} == set()
