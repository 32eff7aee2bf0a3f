//! Draws outsample's results: as charts, and as one page that works offline.
//!
//! A [`Recorder`] listens to a run and keeps what will be drawn, thinned to a bounded size. With the
//! run's summary it makes a [`Report`].
//!
//! ```
//! use outsample::{Plan, Progress, Stamp, Study, Table};
//! use outsample_report::{Recorder, Report};
//!
//! // A made-up series.
//! let y: Vec<f64> = (0..200).map(|row| (row as f64).sin()).collect();
//! let tables = [Table::new("example", (0..200).map(Stamp::from_days).collect(), [("y", y)])];
//! let text = "target = 'future(y, 1)'\ndata.path = 'example'\nmodel.features = ['y']";
//! let plan = Plan::new(&Study::from_toml(text, "study")?, &tables)?;
//!
//! // To feed another sink as well, pass the pair `(other, recorder)`.
//! let mut recorder = Recorder::new(&plan);
//! let summary = outsample::run(&plan, &tables, &mut recorder, &Progress::default())?;
//! let report = Report::new(&summary, &recorder);
//! assert!(report.html().starts_with("<!doctype html>"));
//! assert!(report.chart("forecasts").unwrap()["data"].is_array());
//! # Ok::<(), outsample::Error>(())
//! ```

mod chart;
mod page;
mod record;
mod sections;
mod table;
pub mod text;

use askama::Template;
use outsample::Summary;
pub use page::PLOTLY;
use page::Page;
pub use record::Recorder;

/// The charts and tables of one run, audit or sweep.
pub struct Report(Page);

impl Report {
    /// Lays out the sections that apply. `recorder` must have listened to the run of `summary`.
    pub fn new(summary: &Summary, recorder: &Recorder) -> Self {
        Report(sections::page(summary, recorder))
    }

    /// The whole page, which holds its own scripts and asks nothing of the network.
    pub fn html(&self) -> String {
        self.0.render().expect("writing to a string cannot fail")
    }

    /// The names of the charts, in the page's order. A chart of one model, term or entity is named
    /// as in `scatter:MODEL`.
    pub fn chart_names(&self) -> Vec<&str> {
        self.0.charts().map(|chart| chart.name.as_str()).collect()
    }

    /// A chart as a plotly figure: `{data, layout}`. `scatter` alone means the first of that kind,
    /// which is the best model's.
    pub fn chart(&self, name: &str) -> Option<&serde_json::Value> {
        let is_named = |full: &str| {
            full.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
        };
        let exact = self.0.charts().find(|chart| chart.name == name);
        exact.or_else(|| self.0.charts().find(|chart| is_named(&chart.name))).map(|it| &it.figure)
    }
}
