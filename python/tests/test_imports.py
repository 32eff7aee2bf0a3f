"""Names are imported when first used, which nothing but the clock should show."""

import pydoc
import subprocess
import sys
import typing

import pytest
from support import FEATURES, TARGET

import outsample
from outsample import Study, _backtest, _models

SCRIPT = f"""
import sys
before = set(sys.modules)
import outsample
outsample.Study.from_toml("study.toml").run(outputs=[]).summary
outsample.backtest("prices.csv", {TARGET!r}, {FEATURES}, model=["ridge", "mean"], window=60).summary
print(*sys.modules.keys() - before)
"""


def test_a_script_on_files_imports_nothing_slow(prices, tmp_path):
    prices.to_csv(tmp_path / "prices.csv")
    (tmp_path / "study.toml").write_text(
        Study("prices.csv", TARGET, outsample.OLS(FEATURES)).to_toml()
    )
    imported = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path, text=True)
    slow = {"numpy", "pandas", "dataclasses", "concurrent", "html", "tomllib", "pathlib"}
    assert not slow & set(imported.split())


def test_every_name_has_its_help_and_its_hints():
    page = pydoc.render_doc(outsample, renderer=pydoc.plaintext)
    for name in outsample.__all__:
        assert name in dir(outsample) and name in page
        typing.get_type_hints(getattr(outsample, name))
    for method in Study.__init__, Study.from_toml, Study.run, Study.audit, Study.sweep:
        assert typing.get_type_hints(method)
    with pytest.raises(AttributeError, match="no attribute 'Studdy'"):
        _ = outsample.Studdy


def test_backtest_knows_every_baseline():
    assert set(_backtest._BASELINES) == {it.kind for it in _models.Baseline.__subclasses__()}
