"""The JSON Schema of the study file, read by an independent validator."""

import json
import tomllib

from jsonschema import Draft7Validator
from support import command


def test_the_schema_accepts_the_demos_and_refuses_slips(tmp_path):
    schema = json.loads(command("schema").stdout)
    Draft7Validator.check_schema(schema)

    def is_valid(text):
        # JSON has no dates, so editors show TOML's to the schema as text.
        document = json.loads(json.dumps(tomllib.loads(text), default=str))
        return Draft7Validator(schema).is_valid(document)

    command("demo", tmp_path, "--write", "none")
    texts = [path.read_text(encoding="utf-8") for path in tmp_path.glob("*.toml")]
    assert len(texts) >= 5
    for text in texts:
        assert is_valid(text)
        for slip in ("windw = 5", "kind = 'lassso'", "purge = 'no'", "features = [1]"):
            assert not is_valid(f"{text}\n[[model]]\n{slip}")
