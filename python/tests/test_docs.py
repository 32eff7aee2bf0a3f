"""The Python in the manual runs, and prints what the page says."""

import re
import subprocess
import sys

import pytest
from support import ROOT


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", ["README.md", "docs/guide-python.md", "docs/loops.md", "docs/python.md"]
)
def test_a_page_runs(page, tmp_path):
    code = "\n".join(blocks(page, "python"))
    assert "import outsample" in code
    printed = subprocess.check_output([sys.executable, "-X", "utf8", "-c", code], cwd=tmp_path)
    for shown in blocks(page, "output"):
        assert " ".join(shown.split()) in " ".join(printed.decode().split())
