"""The JSON Schema of the study file, read by an independent validator."""

import json
import tomllib

from jsonschema import Draft7Validator
from support import command


def test_the_schema_accepts_the_demos_and_refuses_slips(tmp_path):
    schema = json.loads(command("schema").stdout)
    Draft7Validator.check_schema(schema)
    is_valid = Draft7Validator(schema).is_valid
    command("demo", tmp_path, "--write", "none")
    texts = [path.read_text(encoding="utf-8") for path in tmp_path.glob("*.toml")]
    assert len(texts) >= 5
    for text in texts:
        assert is_valid(tomllib.loads(text))
        for slip in ("windw = 5", "kind = 'lassso'", "purge = 'no'", "features = [1]"):
            assert not is_valid(tomllib.loads(f"{text}\n[[model]]\n{slip}"))
