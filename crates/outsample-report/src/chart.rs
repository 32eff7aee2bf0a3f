//! Charts as plotly figures, in one style.

use outsample::{Dating, RowDate, grouped, printable};
use serde_json::{Value, json};

use crate::record::Line;

pub(crate) const INK: &str = "#1c2430";
pub(crate) const GREY: &str = "#7b8594";
pub(crate) const PALE: &str = "#b9c0ca";
const GRID: &str = "#edf0f4";

/// Okabe and Ito's colours, then some of Paul Tol's: both sets are made for colour-blind readers.
const COLOURS: [&str; 16] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#332288", "#999933",
    "#882255", "#44aa99", "#aa4499", "#117733", "#cc6677", "#997700", "#6699cc", "#663333",
];

pub(crate) fn colour(model: usize) -> &'static str {
    COLOURS[model % COLOURS.len()]
}

/// From orange below zero to blue above it. Zero is grey, so that a blank stands out.
pub(crate) fn diverging() -> Value {
    json!([[0, "#a63d00"], [0.25, "#f0a860"], [0.5, "#e9ebee"], [0.75, "#6fb0da"], [1, "#08467e"]])
}

/// The same, but pale enough to write on.
pub(crate) fn readable_scale() -> Value {
    json!([[0, "#f0a860"], [0.5, "#f5f7fa"], [1, "#6fb0da"]])
}

pub(crate) struct Chart {
    pub(crate) name: String,
    pub(crate) title: String,
    /// How to read it.
    pub(crate) caption: String,
    pub(crate) in_sample: bool,
    pub(crate) figure: Value,
    /// The length of the longest series that was thinned.
    thinned_from: usize,
    /// How many traces its legend lists.
    listed: u64,
}

impl Chart {
    pub(crate) fn new(name: impl Into<String>, title: impl Into<String>, height: usize) -> Self {
        let axis = json!({
            "gridcolor": GRID, "linecolor": PALE, "zeroline": false, "automargin": true,
            "title": {"standoff": 8, "font": {"size": 12}},
        });
        let title = title.into();
        let layout = json!({
            "title": {"text": plain(&title), "x": 0.01, "font": {"size": 15, "color": INK}},
            "height": height, "margin": {"l": 56, "r": 14, "t": 48, "b": 30},
            "font": {"family": "system-ui, sans-serif", "size": 12, "color": "#4a5565"},
            "paper_bgcolor": "#fff", "plot_bgcolor": "#fff", "xaxis": axis, "yaxis": axis,
            "legend": {"orientation": "h", "x": 0, "yref": "container", "y": 0, "yanchor": "bottom", "traceorder": "normal"},
            "hoverlabel": {"namelength": -1}, "shapes": [], "annotations": [],
        });
        Chart {
            name: name.into(),
            title,
            caption: String::new(),
            in_sample: false,
            figure: json!({"data": [], "layout": layout}),
            thinned_from: 0,
            listed: 0,
        }
    }

    pub(crate) fn caption(mut self, text: impl Into<String>) -> Self {
        self.caption = text.into();
        self
    }

    /// Marks it as hindsight, in a saved picture too.
    pub(crate) fn in_sample(mut self) -> Self {
        self.in_sample = true;
        let title = plain(&format!("{} (in sample: hindsight)", self.title));
        self.layout(json!({"title": {"text": title}, "plot_bgcolor": "#fdf8ec"}))
    }

    pub(crate) fn layout(mut self, more: Value) -> Self {
        merge(&mut self.figure["layout"], more);
        self
    }

    /// Titles the horizontal axis, and gives it a d3 format.
    pub(crate) fn x(self, title: &str, format: Format) -> Self {
        self.layout(json!({"xaxis": format.axis(title)}))
    }

    pub(crate) fn y(self, title: &str, format: Format) -> Self {
        self.layout(json!({"yaxis": format.axis(title)}))
    }

    /// Puts dates like `example` along the bottom.
    pub(crate) fn dated(self, example: RowDate) -> Self {
        let axis = match example.1 {
            Dating::RowNumbers => json!({"title": {"text": "row"}, "hoverformat": "d"}),
            Dating::Instants => json!({"type": "date", "hoverformat": "%Y-%m-%d %H:%M:%S"}),
            _ => json!({"type": "date", "hoverformat": "%Y-%m-%d"}),
        };
        self.layout(json!({"xaxis": axis, "hovermode": "x unified"}))
            .layout(json!({"xaxis": {"showgrid": false, "showline": true, "ticks": "outside", "tickcolor": PALE}}))
    }

    /// Names the places 0, 1, 2… of an axis. Plotly's own categories would merge equal labels.
    pub(crate) fn named<'a>(self, axis: &str, names: impl Iterator<Item = &'a str>) -> Self {
        let labels: Vec<String> = names.map(|name| plain(&shortened(name))).collect();
        let (places, end) = (Vec::from_iter(0..labels.len()), labels.len() as f64 - 0.5);
        let range = if axis == "yaxis" { [end, -0.5] } else { [-0.5, end] };
        self.layout(json!({axis: {
            "tickvals": places, "ticktext": labels, "range": range, "showgrid": false,
            "fixedrange": true, "ticklabelstandoff": 6,
        }}))
    }

    pub(crate) fn add(&mut self, trace: Value) {
        /// The height of a line in plotly's hover box, in pixels.
        const LINE: u64 = 26;
        self.listed += u64::from(trace["name"].is_string() && trace["showlegend"] != false);
        push(&mut self.figure["data"], trace);
        // One box for all traces would be cut off.
        if Some(LINE * (self.listed + 1)) > self.height().as_u64() {
            self.figure["layout"]["hovermode"] = "closest".into();
        }
    }

    pub(crate) fn add_line(&mut self, line: &Line, mut style: Value) {
        if line.values.is_empty() {
            return;
        }
        if line.is_thinned() {
            self.thinned(line.whole);
        }
        let known = |at: usize| line.values.get(at).is_some_and(|value| !value.is_nan());
        let is_alone = |at: usize| known(at) && !known(at.wrapping_sub(1)) && !known(at + 1);
        if style.get("mode").is_none() {
            // A line cannot show a point that has no neighbour.
            let sizes = (0..line.values.len()).map(|at| if is_alone(at) { 4 } else { 0 });
            let marks = match line.values.len() {
                ..=24 => json!({"mode": "lines+markers", "marker": {"size": 5}}),
                _ if sizes.clone().all(|size| size == 0) => json!({"mode": "lines"}),
                _ => {
                    json!({"mode": "lines+markers", "marker": {"size": Vec::from_iter(sizes), "line": {"width": 0}}})
                }
            };
            merge(&mut style, marks);
        }
        (style["x"], style["y"]) = (dates(&line.dates), numbers(&line.values));
        self.add(style);
    }

    /// Says on the chart that a series of `whole` points was thinned.
    pub(crate) fn thinned(&mut self, whole: usize) {
        if whole > self.thinned_from {
            self.thinned_from = whole;
            self.note(&format!("thinned from {} points, extremes kept", grouped(whole)));
        }
    }

    /// Small print in the top corner, in place of any earlier note.
    pub(crate) fn note(&mut self, text: &str) {
        self.figure["layout"]["annotations"] = json!([{
            "text": plain(text), "xref": "paper", "x": 1, "xanchor": "right", "yref": "paper", "y": 1,
            "yanchor": "bottom", "showarrow": false, "borderpad": 0, "font": {"size": 10, "color": GREY},
        }]);
    }

    /// Draws a bold upright line at `x`, with a label that runs to its left or right.
    pub(crate) fn mark(self, x: f64, label: &str, runs_left: bool, colour: &str) -> Self {
        self.layout(json!({
            "shapes": [{
                "type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1,
                "line": {"color": colour, "width": 3},
            }],
            "annotations": [{
                "text": plain(label), "x": x, "xanchor": if runs_left { "right" } else { "left" },
                "yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": false, "borderpad": 0,
                "font": {"color": INK, "weight": 600},
            }],
        }))
    }

    /// Draws a line right across, where `axis` (`x` or `y`) has `value`.
    pub(crate) fn rule(mut self, axis: &str, value: f64, dash: &str) -> Self {
        let across = if axis == "x" { "y" } else { "x" };
        let shape = json!({
            "type": "line", format!("{axis}0"): value, format!("{axis}1"): value,
            format!("{across}ref"): "paper", format!("{across}0"): 0, format!("{across}1"): 1,
            "line": {"color": GREY, "width": 1, "dash": dash},
        });
        if value.is_finite() {
            push(&mut self.figure["layout"]["shapes"], shape);
        }
        self
    }

    /// Draws dashed lines at plus and minus `bound`.
    pub(crate) fn band(self, bound: f64) -> Self {
        let room = json!({"yaxis": {"autorangeoptions": {"include": [-1.2 * bound, 1.2 * bound]}}});
        self.layout(room).rule("y", bound, "dash").rule("y", -bound, "dash")
    }

    /// The figure as JSON that cannot end the script element that holds it.
    pub(crate) fn embedded(&self) -> String {
        serde_json::to_string(&self.figure).expect("a value is JSON").replace('<', "\\u003c")
    }

    pub(crate) fn height(&self) -> &Value {
        &self.figure["layout"]["height"]
    }
}

/// How an axis spells its numbers.
#[derive(Clone, Copy)]
pub(crate) enum Format {
    Percent,
    Number,
}

impl Format {
    /// The d3 format of a value under the pointer.
    pub(crate) fn hover(self) -> &'static str {
        match self {
            Format::Percent => ",.2%",
            Format::Number => ",.5~g",
        }
    }

    fn axis(self, title: &str) -> Value {
        let ticks = if matches!(self, Format::Percent) { ",~%" } else { "" };
        json!({"title": {"text": plain(title)}, "tickformat": ticks, "hoverformat": self.hover()})
    }
}

/// Text that plotly will show as it is. It would read tags, entities, `%{fields}` and `$TeX$`.
pub(crate) fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for letter in printable(text).chars() {
        match letter {
            '<' | '>' | '&' | '%' | '$' => plain += &format!("&#{};", u32::from(letter)),
            _ => plain.push(letter),
        }
    }
    plain
}

/// A name that leaves room for the chart. Formulas differ at their ends, so the middle goes.
fn shortened(name: &str) -> String {
    const HALF: usize = 22;
    let letters: Vec<char> = name.chars().collect();
    match letters.len().checked_sub(HALF) {
        Some(tail) if tail > HALF + 1 => {
            letters[..HALF].iter().chain(&['…']).chain(&letters[tail..]).collect()
        }
        _ => name.into(),
    }
}

pub(crate) fn dates(dates: &[RowDate]) -> Value {
    let spell = |date: &RowDate| match date.1 {
        Dating::RowNumbers => Value::from(date.0.days()),
        _ => date.to_string().into(),
    };
    dates.iter().map(spell).collect()
}

/// Numbers to six digits of their size or, if that is finer, of their spread. NaN becomes null.
pub(crate) fn numbers(values: &[f64]) -> Value {
    let [low, high] = [f64::min, f64::max].map(|pick| values.iter().copied().fold(f64::NAN, pick));
    let round = |&value: &f64| {
        let decimals = 5.0 - value.abs().min(high - low).log10().floor();
        // Larger powers of ten are not exact, and would lengthen the number.
        let scale = 10_f64.powi(decimals.max(0.0) as i32);
        if decimals <= 22.0 { (value * scale).round() / scale } else { value }
    };
    values.iter().map(round).collect()
}

/// `base` with the settings of `more`.
pub(crate) fn with(mut base: Value, more: Value) -> Value {
    merge(&mut base, more);
    base
}

fn merge(base: &mut Value, more: Value) {
    match (base, more) {
        (Value::Object(base), Value::Object(more)) => {
            for (key, value) in more {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, more) => *base = more,
    }
}

fn push(list: &mut Value, item: Value) {
    list.as_array_mut().expect("a new chart has its lists").push(item);
}
