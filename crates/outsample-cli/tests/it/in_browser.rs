//! The report, as real Chromium shows it.

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::support::*;

/// Shows every pane in turn, and calls `visit(chart)` on each chart.
const TOUR: &str = "
    const tour = async (visit) => {
        const seen = new Set();
        const look = async () => {
            await drawn();
            for (const chart of all('.chart').filter((it) => !it.closest('[hidden]') && !seen.has(it))) {
                seen.add(chart);
                await visit(chart);
            }
        };
        await look();
        for (const select of all('select')) {
            for (let at = select.length - 1; at >= 0; at--) {
                select.selectedIndex = at;
                select.dispatchEvent(new Event('input', { bubbles: true }));
                await look();
            }
        }
    };";

fn open(folder: &Folder, words: &[&str]) -> (Browser, Value) {
    folder.succeed(&[words, &["--out", "out"]].concat());
    let summary = serde_json::from_str(&folder.read("out/summary.json")).unwrap();
    (Browser::open(&folder.path("out/report.html")), summary)
}

/// Checks that every chart has marks and that nothing went wrong, and returns the kinds of chart.
#[track_caller]
fn drawn_charts(browser: &mut Browser) -> String {
    let found = browser.run(&format!(
        "{TOUR}
        const drawnOnes = new Set();
        await tour((chart) => chart.querySelector('.js-line, .point, .hm image') && drawnOnes.add(chart));
        const names = (charts) => [...new Set(charts.map((it) => it.dataset.name.split(':')[0]))].join(' ');
        return [names(all('.chart').filter((it) => !drawnOnes.has(it))), names(all('.chart'))];"
    ));
    assert_eq!(found[0], "", "these charts are blank");
    assert_eq!(browser.incidents, Vec::<Value>::new());
    found[1].as_str().unwrap().into()
}

/// The text of a table's column.
fn column(browser: &mut Browser, table: &str, header: &str) -> Vec<String> {
    let cells = browser.run(&format!(
        "const table = document.querySelector('[data-name={table}] table');
        const at = all('th', table).findIndex((it) => it.textContent === '{header}');
        return all('tbody tr:not([hidden])', table).map((row) => row.cells[at].textContent);"
    ));
    serde_json::from_value(cells).unwrap()
}

/// Checks that a column shows each model's figure at `pointer`, rounded.
#[track_caller]
fn assert_shows(cells: &[String], summary: &Value, pointer: &str) {
    let models = summary["models"].as_array().unwrap();
    assert_eq!(cells.len(), models.len());
    for (cell, model) in cells.iter().zip(models) {
        let digits = cell.trim_end_matches('%');
        let scale = if digits == cell { 1.0 } else { 100.0 };
        let half_unit = 0.5 * 0.1_f64.powi(digits.split('.').nth(1).map_or(0, str::len) as i32);
        match model.pointer(pointer).and_then(Value::as_f64) {
            Some(figure) => {
                let gap = (digits.parse::<f64>().unwrap() - scale * figure).abs();
                assert!(gap <= half_unit * 1.000_001, "{pointer}: {cell} for {figure}");
            }
            None => assert_eq!(cell, "-", "{pointer}"),
        }
    }
}

#[test]
#[ignore = "needs chromium"]
fn a_run_draws_every_chart_offline_and_shows_the_summarys_figures() {
    let folder = Folder::with_demo();
    let (mut browser, summary) = open(&folder, &["run", "timing.toml"]);
    assert_eq!(
        drawn_charts(&mut browser),
        "gain forecasts fitted hit_rate wealth wealth_in_sample drawdown drawdown_in_sample \
         correlation correlation_in_sample scatter residuals autocorrelation term t_scores"
    );
    for (table, header, pointer) in [
        ("models", "R² oos", "/r2_oos"),
        ("models", "RMSE", "/rmse"),
        ("models", "covered", "/coverage"),
        ("models", "in-sample R²", "/in_sample/r2"),
        ("live", "forecast", "/live/0/forecast"),
    ] {
        assert_shows(&column(&mut browser, table, header), &summary, pointer);
    }
    let sharpes = column(&mut browser, "measures", "Sharpe");
    let real: Vec<String> = sharpes[..sharpes.len() - 2].iter().step_by(2).cloned().collect();
    assert_shows(&real, &summary, "/strategy/sharpe");

    let ends = browser.run(
        "const { data } = document.querySelector('[data-name=gain]');
        return Object.fromEntries(data.map((line) => [line.name, line.y.at(-1)]));",
    );
    for model in summary["models"].as_array().unwrap().iter().filter(|it| it["r2_oos"] != 0.0) {
        let end = ends[model["name"].as_str().unwrap()].as_f64().unwrap();
        assert!((end - model["r2_oos"].as_f64().unwrap()).abs() < 1e-6, "{ends}");
    }

    // The watch itself works. The page's policy stops this request before it starts.
    browser
        .run("document.body.append(Object.assign(new Image(), { src: 'x.png' })); await drawn();");
    assert!(!browser.incidents.is_empty());
}

#[test]
#[ignore = "needs chromium"]
fn an_audit_shows_its_checks_and_marks_look_ahead_on_a_narrow_screen() {
    let folder = Folder::with_demo();
    let (mut browser, summary) = open(&folder, &["audit", "moments.toml", "--placebos", "49"]);
    let phone = json!({"width": 380, "height": 700, "deviceScaleFactor": 1, "mobile": false});
    browser.call("Emulation.setDeviceMetricsOverride", phone);
    let charts = drawn_charts(&mut browser);
    assert!(
        charts.starts_with("placebos noise overlap overlap_hits delay delay_hits gain"),
        "{charts}"
    );
    assert_eq!(browser.run("return document.documentElement.scrollWidth <= innerWidth"), true);
    assert_shows(&column(&mut browser, "verdicts", "p adjusted"), &summary, "/placebo/p_adjusted");
    let names = column(&mut browser, "models", "model");
    for (name, model) in names.iter().zip(summary["models"].as_array().unwrap()) {
        assert_eq!(name.ends_with(" look-ahead"), model["out_of_sample"] == false);
    }
    let counted =
        "return document.querySelector('[data-name^=placebos]').data[0].y.reduce((a, b) => a + b)";
    assert_eq!(browser.run(counted), 49);
}

#[test]
#[ignore = "needs chromium"]
fn a_panels_entities_can_be_sorted_sought_drawn_and_saved() {
    let folder = Folder::with_demo();
    let (mut browser, summary) = open(&folder, &["run", "revenue.toml"]);
    assert_eq!(drawn_charts(&mut browser), "groups entity_r2 step_error step_r2 path");
    assert_shows(&column(&mut browser, "across", "entities won"), &summary, "/entities/share_won");

    browser.run("document.querySelector('[data-name=entities] th').click()");
    let names = column(&mut browser, "entities", "entity");
    assert!(names.is_sorted() && summary["panel"]["entities"] == names.len(), "{names:?}");
    let last = names.last().unwrap();
    let shown = browser.run(&format!(
        "const search = document.querySelector('[data-name=entities] input');
        search.value = '{last}';
        search.dispatchEvent(new Event('input', {{ bubbles: true }}));
        document.querySelector('[data-name=entities] tr:not([hidden]) button').click();
        await drawn();
        const figure = document.querySelector('.pane:not([hidden]) figure');
        figure.querySelector('.names button').click();
        const chart = figure.querySelector('.chart');
        return [chart.dataset.name, chart.data.filter((it) => it.visible === false).map((it) => it.name)];"
    ));
    assert_eq!(shown, json!([format!("path:{last}"), ["outcome"]]));

    browser.call(
        "Page.setDownloadBehavior",
        json!({"behavior": "allow", "downloadPath": folder.path("")}),
    );
    browser.run("document.querySelector('.save').click()");
    let picture = (0..3000).find_map(|_| {
        browser.run("");
        std::fs::read(folder.path("groups.png")).ok().filter(|bytes| !bytes.is_empty())
    });
    assert!(picture.unwrap().starts_with(b"\x89PNG"));
    assert_eq!(browser.incidents, Vec::<Value>::new());
}

#[test]
#[ignore = "needs chromium"]
fn a_sweep_shows_its_cells_and_the_best_beside_choosing_as_you_go() {
    let folder = Folder::with_demo();
    let (mut browser, summary) = open(&folder, &["sweep", "momentum.toml", "--placebos", "9"]);
    let charts = drawn_charts(&mut browser);
    assert!(charts.starts_with("choosing search_placebos cells effect gain"), "{charts}");
    let searches = json!({"models": summary["sweep"]["searches"]});
    for (header, pointer) in
        [("R² oos, with hindsight", "/r2_oos"), ("as you go", "/as_you_go/r2_oos")]
    {
        assert_shows(&column(&mut browser, "searches", header), &searches, pointer);
    }
    let outlined = browser.run(
        "const { data: [{ z, text }], layout: { shapes: [box] } } = document.querySelector('[data-name^=cells]');
        return [z, text].map((squares) => squares[box.y0 + 0.5][box.x0 + 0.5]);",
    );
    let search = &searches["models"][0];
    assert!((outlined[0].as_f64().unwrap() - search["r2_oos"].as_f64().unwrap()).abs() < 1e-6);
    let [back, window] = ["back", "backtest.window"].map(|name| &search["best"][name]);
    assert_eq!(outlined[1], format!("back = {back}, backtest.window = {window}"));
}

const HOSTILE: [&str; 3] = [
    "</script><img src=x onerror=alert(1)>",
    "<a href='x'>a</a><b>b</b><br>&lt;",
    "%{y} $x^2$ <extra></extra><!--",
];

/// The text of labels, legends and hover boxes, once no name has turned into an element.
fn chart_texts(browser: &mut Browser) -> Value {
    let found = browser.run(&format!(
        "{TOUR}
        const found = {{ labels: '', legends: '', hovers: '', elements: 0 }};
        const texts = (selector, within) => all(selector, within).map((it) => it.textContent + '\\n').join('');
        await tour(async (chart) => {{
            const area = chart.querySelector('.nsewdrag');
            area.scrollIntoView({{ block: 'center' }});
            const marks = all('.point', chart).map((it) => it.getBoundingClientRect());
            for (const {{ x, y, width, height }} of [area.getBoundingClientRect(), ...marks.slice(0, 1)]) {{
                const pointer = {{ bubbles: true, clientX: x + width / 2, clientY: y + height / 2 + 2 }};
                area.dispatchEvent(new MouseEvent('mousemove', pointer));
                await new Promise((resume) => setTimeout(resume, 60));
                found.hovers += texts('.hoverlayer text', chart);
                found.elements += all('a, tspan[style*=bold]', chart).length;
            }}
            found.labels += texts('.xtick text, .ytick text', chart);
            found.legends += texts('.names button', chart.parentNode);
        }});
        found.elements += all('img, main a, td b, h1 b, p b').length;
        return found;"
    ));
    assert_eq!(found["elements"], 0);
    assert_eq!(browser.incidents, Vec::<Value>::new());
    found
}

#[test]
#[ignore = "needs chromium"]
fn hostile_names_show_as_text_in_tables_labels_and_hover_boxes() {
    let [first, second, third] = HOSTILE;
    let folder = Folder::new();
    let row = |row: usize| {
        let values = [1.0, 2.3, 3.7]
            .map(|speed| format!("{:.4}", 0.01 * (speed * (row * row) as f64).sin()));
        format!("{}-12-31,{}", 1900 + row, values.join(","))
    };
    let rows =
        |prefix: &str| (0..90).map(|it| format!("{prefix}{}\n", row(it))).collect::<String>();
    let header = format!("date,{first},{second},{third}\n");
    folder.write("one.csv", format!("{header}{}", rows("")));
    let entities = HOSTILE.map(|name| rows(&format!("{name},{name},"))).concat();
    folder.write("panel.csv", format!("id,kind,{header}{entities}"));
    let features = json!(HOSTILE.map(|name| format!("`{name}`")));
    let models =
        HOSTILE.map(|name| format!("[[model]]\nname = \"{name}\"\nfeatures = {features}\n"));
    let study = |data: &str| {
        let head =
            format!("target = \"future_sum(`{first}`, 2)\"\nstrategy.weight = 'sign(forecast)'");
        format!("{head}\ndata = {{ {data} }}\n{}", models.concat())
    };
    folder.write("one.toml", study("path = 'one.csv'"));
    folder.write("panel.toml", study("path = 'panel.csv', entity = 'id', group = 'kind'"));

    let swept = format!(
        "parameters.x = \"{first}\"\nsweep.values = {{ x = {}, backtest.window = [30, 40] }}",
        json!(HOSTILE)
    );
    let sweep =
        format!("{swept}\n{}", study("path = 'one.csv'").replace(&features.to_string(), "['x']"));
    folder.write("sweep.toml", sweep);

    for (command, study, table, header) in [
        ("audit", "one.toml", "regression", "term"),
        ("audit", "panel.toml", "entities", "entity"),
        ("sweep", "sweep.toml", "searches", "model"),
    ] {
        let (mut browser, _) = open(&folder, &[command, study, "--placebos", "19"]);
        assert_eq!(column(&mut browser, "models", "model"), HOSTILE);
        let (cells, texts) = (column(&mut browser, table, header), chart_texts(&mut browser));
        assert!(browser.run("return document.title").as_str().unwrap().contains(first));
        for name in HOSTILE {
            assert!(cells.iter().any(|cell| cell.contains(name)), "{cells:?}");
            // A long label loses its middle.
            for (place, name) in [("labels", &name[..16]), ("legends", name), ("hovers", name)] {
                assert!(
                    texts[place].as_str().unwrap().contains(name),
                    "{name} in {place}: {}",
                    texts[place]
                );
            }
        }
    }
}
