import dataclasses
import datetime
import pickle

import numpy as np
import pandas as pd
import pytest
from support import (
    FEATURES,
    SHARED,
    TARGET,
    assert_same,
    assert_same_as_files,
    backtest,
    command,
    needs_shared,
)

import outsample
from outsample import OLS, Backtest, Data, Study, StudyError, _native

MODELS = [
    kind
    for kind in (getattr(outsample, name) for name in outsample.__all__)
    if isinstance(kind, type) and issubclass(kind, outsample.Model) and hasattr(kind, "kind")
]


def keys_of(*classes):
    return {it.name.removesuffix("_") for kind in classes for it in dataclasses.fields(kind)}


def test_the_typed_objects_hold_exactly_the_engines_keys():
    ours = {
        "": {"target", "seed"},
        "data": keys_of(Data) - {"source", "name", "series"} | {"path"},
        "calendar": keys_of(outsample.Calendar),
        "backtest": keys_of(Backtest),
        "model": keys_of(*MODELS) - keys_of(Backtest) | {"kind"},
        "score": keys_of(outsample.Score),
        "strategy": keys_of(outsample.Strategy),
    }
    assert {(section, key) for section in ours for key in ours[section]} == set(
        _native.study_keys()
    )
    assert sorted(kind.kind for kind in MODELS) == sorted(_native.model_kinds())


def whole_study(data):
    shared = {"features": FEATURES, "window": 80, "min_train": 70, "floor": -1.0, "purge": True}
    models = [
        OLS(
            **shared, intercept=True, select="t", cutoff="bar", keep=FEATURES[:1], errors="classic"
        ),
        outsample.Ridge(**shared, penalty=np.array([0.1, 1.0])),
        outsample.Lasso(**shared, penalty=1e-4),
        outsample.ElasticNet(**shared, penalty=1e-4, l1_ratio=0.3),
        outsample.Forest(
            **shared, trees=3, max_depth=2, min_leaf=4, max_features=1, bootstrap=True
        ),
        outsample.MLP(**shared, hidden=(3,), epochs=2, learning_rate=0.01, alpha=0.1),
        outsample.Mean(name='the "mean"', min_train=30),
        outsample.Naive(),
        outsample.Drift(),
        outsample.SeasonalNaive(np.int64(5)),
        outsample.Average(["ols", "ridge"], by="median"),
        outsample.Column(["`a guess`"], dated_by="origin"),
    ]
    return Study(
        Data(data, columns={"A": "A", "B": "B"}),
        TARGET,
        models,
        backtest=Backtest(test=datetime.date(2020, 1, 1), refit_every=4),
        calendar=outsample.Calendar(from_=pd.Timestamp("2019-02-01"), to="2020-06-30"),
        score=outsample.Score(benchmark="zero", zero_tolerance=[0.001], interval=0.8),
        strategy=outsample.Strategy("sign(forecast)", cost_bps=2, annual_risk_free=0.02),
        series={"a guess": "returns(B) / 10"},
        parameters={"bar": 1.5},
        seed=7,
    )


def test_a_study_survives_toml_and_gives_what_the_command_line_gives(prices, tmp_path):
    prices.to_csv(tmp_path / "prices.csv")
    study = whole_study(tmp_path / "prices.csv")
    text = study.to_toml(tmp_path / "study.toml")
    again = Study.from_toml(tmp_path / "study.toml")
    assert again.to_toml() == text
    assert again.to_dict()["calendar"]["from"] == datetime.date(2019, 2, 1)

    assert command("run", tmp_path / "study.toml", "--out", tmp_path / "out").returncode == 0
    assert_same_as_files(study.run(), tmp_path / "out")
    assert_same(again.with_data(prices).run(), study.run())


def test_toml_keeps_the_order_of_a_sweeps_values():
    values = {"z": {"from": 1, "to": 9}, "a": [1, 2], "m": {"to": 2.0, "from": 1.0}}
    study = Study("prices.csv", TARGET, OLS(FEATURES), sweep=outsample.Sweep(values))
    assert list(study.to_dict()["sweep"]["values"].items()) == list(values.items())


@needs_shared
@pytest.mark.parametrize("name", ["equity-premium", "moments", "momentum", "revenue", "timing"])
def test_reference_studies_give_what_the_command_line_gives(name, tmp_path):
    path = SHARED / "reference" / name / "study.toml"
    assert command("run", path, "--out", tmp_path).returncode == 0
    study = Study.from_toml(path)
    result = study.run()
    assert_same_as_files(result, tmp_path)

    def load(data):
        if "sheet" in data:
            return pd.read_excel(path.parent / data["path"], data["sheet"])
        return pd.read_csv(path.parent / data["path"])

    assert_same(study.with_data(*map(load, study.to_dict()["data"])).run(), result)


def test_keys_of_any_section_are_keywords_of_backtest(prices):
    flat = backtest(prices, select="aic", from_="2019-03-01", weight="1", test=50, seed=3)
    typed = Study(
        prices,
        TARGET,
        OLS(FEATURES, select="aic"),
        calendar=outsample.Calendar(from_="2019-03-01"),
        backtest=Backtest(window=60, test=50),
        strategy=outsample.Strategy("1"),
        seed=3,
    )
    assert flat.summary == typed.run().summary


def test_models_share_the_features_unless_they_have_their_own(prices):
    result = backtest(prices, model=["ols", "naive", outsample.Lasso(), OLS(["B"], name="own")])
    features = {
        model["kind"]: model.get("features") for model in result.summary["study"]["model"][:3]
    }
    assert features == {"ols": FEATURES, "naive": None, "lasso": FEATURES}
    assert set(result.coefficients.query("model == 'own'").term) == {"intercept", "B"}


def test_other_values_make_another_study(prices):
    study = Study(prices, TARGET, OLS(["returns(A, back)"]), parameters={"back": 3})
    changed = study.with_values({"backtest.window": 50}, back=10).run()
    expected = outsample.backtest(prices, TARGET, ["returns(A, 10)"], window=50)
    assert changed.forecasts.equals(expected.forecasts)
    assert study.to_dict()["parameters"] == {"back": 3}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"windw": 5}, "did you mean `backtest.window`"),
        ({"window": -5}, "`window` must be"),
        ({"window": 10**30}, "`window` must be"),
        ({"window": object()}, "cannot be"),
        ({"test": pd.NaT}, "cannot be NaT"),
        ({"series": {"x": pd.DataFrame({"A": [1.0]})}}, "put its values in the data"),
        ({"model": "rigde"}, "did you mean `ridge`"),
        ({"model": OLS(["A"])}, "no model would use `features`"),
        ({"model": OLS(floor=0), "floor": -1}, "would replace the OLS's own floor=0"),
        ({"model": OLS}, r"write OLS\(\)"),
        ({"series": {"x": "returns(C)"}}, "`C`"),
        ({"outputs": ["forcasts"]}, "did you mean `forecasts`"),
    ],
)
def test_a_bad_study_is_named(keys, words, prices):
    with pytest.raises(StudyError, match=words):
        backtest(prices, **keys)


@pytest.mark.parametrize("keys", [{"known_after": "1d"}, {"dated": "day"}])
def test_a_lag_is_not_given_to_every_source(keys, prices):
    with pytest.raises(StudyError, match=r"every source(.|\n)*outsample\.Data\("):
        backtest([prices.A, prices.B], **keys)


def test_a_keyword_does_not_replace_a_sources_own(prices):
    with pytest.raises(StudyError, match="would replace the Data's own known_after='1d'"):
        backtest(Data(prices, known_after="1d"), known_after="0d")
    assert_same(backtest(Data(prices, repeated="last"), repeated="last"), backtest(prices))


def test_a_new_path_replaces_a_frame(prices, tmp_path):
    prices[:200].to_csv(tmp_path / "b.csv")
    study = Study(prices, TARGET, OLS(FEATURES))
    assert (
        study.with_values({"data.path": tmp_path / "b.csv"}).run().summary["clock"]["rows"] == 200
    )


def test_none_is_no_value(prices):
    with pytest.raises(StudyError, match="`backtest.window` cannot be set to None"):
        Study(prices, TARGET, OLS(FEATURES)).with_values({"backtest.window": None})


def test_a_study_takes_kinds_as_models(prices):
    typed = Study(prices, TARGET, [OLS(), outsample.Naive()])
    assert Study(prices, TARGET, ["ols", "naive"]).to_dict() == typed.to_dict()


def test_a_study_written_elsewhere_finds_its_data(prices, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    prices.A.to_csv("a.csv")
    (tmp_path / "sub").mkdir()
    study = Study(["a.csv", prices.B], TARGET, OLS(FEATURES))
    assert study.to_toml("s.toml") == study.to_toml()
    assert 'path = "frame 2"' in study.to_toml("sub/s.toml")
    Study("a.csv", TARGET, "naive").to_toml("sub/s.toml")
    Study.from_toml("sub/s.toml").to_toml("back.toml")
    for path in "sub/s.toml", "back.toml":
        assert Study.from_toml(path).run().summary["clock"]["rows"] == len(prices)


def test_messages_say_what_to_write_in_python(prices, tmp_path):
    with pytest.raises(outsample.DataError, match=r"help: in Python, .*outsample\.Data"):
        backtest(prices.reset_index(drop=True))
    Study(prices, TARGET, "svr").to_toml(tmp_path / "s.toml")
    study = Study.from_toml(tmp_path / "s.toml")
    with pytest.raises(outsample.DataError, match=r"help: .*with_data\(frame\)"):
        study.run()
    with pytest.raises(StudyError, match="help: .*estimators="):
        study.with_data(prices).run()
    with pytest.raises(StudyError, match="takes no Data"):
        study.with_data(Data(prices, known_after="1d"))


def test_a_fault_in_a_study_file_is_shown_at_its_line(prices, tmp_path):
    (tmp_path / "s.toml").write_text('target = "future(A, 1)"\ndata.path = "x"\nmodel.kind = "men"')
    with pytest.raises(StudyError, match=r"s\.toml, line 3"):
        Study.from_toml(tmp_path / "s.toml").with_data(prices).run()


def test_studies_and_results_pickle(prices):
    study = whole_study(prices)
    result = study.run()
    assert_same(pickle.loads(pickle.dumps(study)).run(), result)
    again = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(result))))
    assert_same(again, result)
    assert again.scores.equals(result.scores) and repr(again) == repr(result)
    assert again.to_html() == result.to_html() and again.charts == result.charts
    assert len(pickle.dumps(result)) < len(result.to_html()) / 2


def test_scores_are_the_summarys(prices):
    result = whole_study(prices).run()
    for row, model in zip(result.scores.to_dict("records"), result.summary["models"], strict=True):
        assert (row["model"], row["r2_oos"], row["n"]) == (
            model["name"],
            model["r2_oos"],
            model["n"],
        )
        assert row["strategy.sharpe"] == model["strategy"]["sharpe"]
        assert row["out_of_sample"] is True


def test_only_the_wanted_tables_are_kept(panel):
    result = backtest(panel, entity="ticker", outputs=["entities"])
    assert result.entities.equals(backtest(panel, entity="ticker").entities)
    with pytest.raises(StudyError, match="no table `forecasts`"):
        _ = result.forecasts


def test_names_stay_text_in_a_notebook(prices):
    shown = backtest(prices, name="<img src=x>")._repr_html_()
    assert "&lt;img src=x&gt;" in shown and "<img" not in shown


def test_no_result_depends_on_the_threads(panel):
    assert_same(*(backtest(panel, entity="ticker", threads=threads) for threads in (1, 3)))


def test_an_audit_gives_what_the_command_line_gives(panel, tmp_path):
    panel.to_csv(tmp_path / "panel.csv", index=False)
    data = Data(tmp_path / "panel.csv", entity="ticker")
    study = Study(data, TARGET, OLS(FEATURES), strategy=outsample.Strategy("sign(forecast)"))
    study.to_toml(tmp_path / "study.toml")
    assert command("audit", "study.toml", "--placebos", 19, cwd=tmp_path).returncode == 0
    result = study.audit(19)
    assert_same_as_files(result, tmp_path / "results" / "study")
    assert result.scores["placebo.draws"][0] == 19
    assert result.scores.verdict[0] == result.summary["models"][0]["verdict"]


def test_an_audit_keeps_the_tables_of_a_run(prices):
    study = Study(prices, TARGET, OLS(FEATURES))
    assert study.audit(9).forecasts.equals(study.run().forecasts)


def test_a_sweep_gives_what_the_command_line_gives(prices, tmp_path):
    prices.to_csv(tmp_path / "prices.csv")
    sweep = outsample.Sweep({"back": [999, 2, 20], "asset": ["A", "B"]})
    parameters = {"back": 1, "asset": "A"}
    model = OLS(["returns(asset, back)"])
    study = Study(tmp_path / "prices.csv", TARGET, model, sweep=sweep, parameters=parameters)
    study.to_toml(tmp_path / "study.toml")
    assert command("sweep", "study.toml", "--placebos", 19, cwd=tmp_path).returncode == 0
    result = study.sweep(19)
    assert_same_as_files(result, tmp_path / "results" / "study")
    assert list(result.cells.error.notna()) == [True] * 2 + [False] * 4


@pytest.mark.parametrize("placebos", [0, -1, 2.5, True, 10**30])
def test_a_bad_number_of_placebos_is_named(placebos, prices):
    with pytest.raises(StudyError, match="`placebos` must be"):
        Study(prices, TARGET, OLS(FEATURES)).audit(placebos)


def test_every_chart_is_a_plotly_figure(prices, panel):
    sweep = {"sweep": {"values": {"backtest.window": [40, 60], "model.floor": [-1.0, 0.0]}}}
    trading = {"strategy": outsample.Strategy("sign(forecast)")}
    study = Study(prices, TARGET, [OLS(FEATURES), outsample.Ridge(FEATURES)], **trading)
    steps = Study(Data(panel, entity="ticker", group="sector"), "future(A, 1..3)", OLS(["A"]))
    for result in study.audit(19), study.with_values(sweep).sweep(19), steps.run():
        assert len(result.charts) > 3
        assert all(result.chart(name).data for name in result.charts)
    result = study.run()
    first = next(name for name in result.charts if name.startswith("scatter:"))
    assert result.chart("scatter") == result.chart(first)
    with pytest.raises(StudyError, match="no chart `pie`"):
        result.chart("pie")


def test_the_report_is_written_and_shown(prices, tmp_path):
    result = backtest(prices, name='"><b>')
    result.to_html(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_bytes().decode() == result.to_html()
    assert result.report._repr_html_().count("<") == 2
    with pytest.raises(StudyError, match="leave out `outputs`"):
        backtest(prices, outputs=["forecasts"]).to_html()
