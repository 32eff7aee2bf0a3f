//! The parts of the page. The templates escape all text.

use askama::Template;
use outsample::printable;

use crate::chart::Chart;
use crate::table::Table;

/// The charting script that every page holds.
pub const PLOTLY: &str = include_str!(concat!(env!("OUT_DIR"), "/plotly.js"));
const SCRIPT: &str = include_str!("../templates/page.js");
const STYLE: &str = include_str!("../templates/page.css");

#[derive(Template)]
#[template(path = "page.html")]
pub(crate) struct Page {
    pub(crate) version: &'static str,
    pub(crate) command: &'static str,
    pub(crate) question: Prose,
    pub(crate) sample: Prose,
    pub(crate) sections: Vec<Section>,
}

pub(crate) struct Section {
    pub(crate) title: &'static str,
    pub(crate) parts: Vec<Part>,
}

pub(crate) enum Part {
    /// The first sentence of an answer, the rest of it, and the style that suits it.
    Answer(String, Prose, &'static str),
    Cards(Vec<Card>),
    /// Cards that follow each other in time.
    Timeline(Vec<Card>),
    Text(Prose),
    /// Small print under a table.
    Legend(Prose),
    List(&'static str, Vec<Prose>),
    Code(&'static str, String),
    /// Charts that stand side by side where there is room.
    Row(Vec<Chart>),
    /// Many small charts.
    Grid(Vec<Chart>),
    Table(Table),
    /// Named panes, of which the reader sees one at a time.
    Choice(&'static str, Vec<(String, Vec<Part>)>),
}

pub(crate) struct Card {
    pub(crate) label: String,
    pub(crate) figure: String,
    pub(crate) detail: String,
    pub(crate) class: &'static str,
}

/// Sentences in which `names` stand in backticks.
#[derive(Template)]
#[template(
    ext = "html",
    source = "{% for piece in self.pieces() %}{% if loop.index % 2 == 0 %}<code>{{ piece }}</code>\
              {% else %}{{ piece }}{% endif %}{% endfor %}"
)]
pub(crate) struct Prose {
    text: String,
}

impl Prose {
    pub(crate) fn new(text: &str) -> Self {
        Prose { text: printable(text).into() }
    }

    fn pieces(&self) -> Vec<&str> {
        let pieces: Vec<&str> = self.text.split('`').collect();
        if pieces.len() % 2 == 1 { pieces } else { vec![&self.text] }
    }
}

impl askama::filters::HtmlSafe for Prose {}
impl askama::filters::HtmlSafe for Table {}
impl askama::filters::HtmlSafe for Parts<'_> {}

#[derive(Template)]
#[template(path = "parts.html")]
struct Parts<'a> {
    parts: &'a [Part],
}

impl<'a> Parts<'a> {
    fn new(parts: &'a [Part]) -> Self {
        Parts { parts }
    }

    /// A pane as markup. The indirection lets the template hold itself.
    fn pane(&self, parts: &[Part]) -> askama::Result<askama::filters::Safe<String>> {
        Parts { parts }.render().map(askama::filters::Safe)
    }
}

impl Page {
    fn title(&self) -> String {
        self.question.pieces().concat()
    }

    pub(crate) fn charts(&self) -> impl Iterator<Item = &Chart> {
        self.sections.iter().flat_map(|section| &section.parts).flat_map(Part::charts)
    }
}

impl Part {
    pub(crate) fn text(text: &str) -> Self {
        Part::Text(Prose::new(text))
    }

    pub(crate) fn legend(text: &str) -> Self {
        Part::Legend(Prose::new(text))
    }

    /// A row of those charts that apply, if any do.
    pub(crate) fn row(charts: impl IntoIterator<Item = Option<Chart>>) -> Option<Self> {
        let charts: Vec<Chart> = charts.into_iter().flatten().collect();
        (!charts.is_empty()).then_some(Part::Row(charts))
    }

    fn charts(&self) -> Vec<&Chart> {
        match self {
            Part::Row(charts) | Part::Grid(charts) => charts.iter().collect(),
            Part::Choice(_, panes) => {
                panes.iter().flat_map(|(_, parts)| parts).flat_map(Part::charts).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Card {
    pub(crate) fn new(label: impl Into<String>, figure: String, detail: String) -> Self {
        Card { label: label.into(), figure, detail: printable(&detail).into(), class: "" }
    }
}
