//! Results laid out as tables, cell by cell, for any writer.

mod piece;
mod sweep;
mod view;

pub use piece::Piece;
pub use sweep::SweepTable;
pub use view::{FitView, Wealth};

use crate::{Plan, RowDate};

/// A table of results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// Walk-forward and live forecasts.
    Forecasts,
    /// The fitted values of one fit on all pairs.
    Fitted,
    /// Each fit's coefficients.
    Coefficients,
    /// Each fit's training dates and statistics.
    Fits,
    /// Each strategy's weights and returns. A panel's portfolio comes last, with no entity.
    Strategies,
    /// The same for trading on the fitted values, which is hindsight.
    FittedStrategies,
    /// In a panel, each entity's scores.
    Entities,
    /// In a panel, each entity's in-sample regression.
    Regressions,
}

/// One cell of an [`Output`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// A name.
    Text(&'a str),
    /// A date.
    Date(RowDate),
    /// A whole number.
    Count(usize),
    /// A number, or NaN for an empty cell.
    Number(f64),
}

/// Which kind of [`Cell`] a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the cell of the same name")]
pub enum CellType {
    Text,
    Date,
    Count,
    Number,
}

impl Output {
    /// Every output.
    pub const ALL: [Output; 8] = [
        Output::Forecasts,
        Output::Fitted,
        Output::Coefficients,
        Output::Fits,
        Output::Strategies,
        Output::FittedStrategies,
        Output::Entities,
        Output::Regressions,
    ];

    /// The name of its file or sheet.
    pub fn name(self) -> &'static str {
        match self {
            Output::Forecasts => "forecasts",
            Output::Fitted => "fitted",
            Output::Coefficients => "coefficients",
            Output::Fits => "fits",
            Output::Strategies => "strategies",
            Output::FittedStrategies => "fitted_strategies",
            Output::Entities => "entities",
            Output::Regressions => "regressions",
        }
    }

    /// Whether a run of `plan` has such a table.
    pub fn applies_to(self, plan: &Plan) -> bool {
        match self {
            Output::Forecasts | Output::Fitted | Output::Coefficients | Output::Fits => true,
            Output::Strategies | Output::FittedStrategies => plan.strategy.is_some(),
            Output::Entities | Output::Regressions => plan.is_panel(),
        }
    }

    /// Its columns.
    #[rustfmt::skip]
    pub fn columns(self) -> &'static [(&'static str, CellType)] {
        use CellType::{Count, Date, Number, Text};
        match self {
            Output::Forecasts => &[
                ("entity", Text), ("group", Text), ("model", Text), ("origin", Date), ("date", Date),
                ("step", Count), ("forecast", Number), ("lower", Number), ("upper", Number),
                ("actual", Number), ("benchmark", Number),
            ],
            Output::Fitted => &[
                ("entity", Text), ("group", Text), ("model", Text), ("origin", Date), ("date", Date),
                ("step", Count), ("fitted", Number), ("actual", Number),
            ],
            Output::Coefficients => &[
                ("entity", Text), ("model", Text), ("origin", Date), ("step", Count), ("term", Text),
                ("estimate", Number), ("std_error", Number), ("t", Number),
            ],
            Output::Fits => &[
                ("entity", Text), ("model", Text), ("origin", Date), ("step", Count),
                ("train_first", Date), ("train_last", Date), ("pairs", Count), ("r2", Number),
                ("adj_r2", Number), ("aic", Number), ("bic", Number),
            ],
            Output::Strategies | Output::FittedStrategies => &[
                ("entity", Text), ("model", Text), ("date", Date), ("weight", Number),
                ("position", Number), ("return", Number), ("wealth", Number),
            ],
            Output::Entities => &[
                ("entity", Text), ("group", Text), ("model", Text), ("benchmark", Text), ("n", Count),
                ("r2_oos", Number), ("corr2", Number), ("rmse", Number), ("mae", Number), ("hits", Count),
                ("scaled_rmse", Number), ("smape", Number), ("mase", Number), ("coverage", Number),
                ("exploded", Count), ("notes", Text),
            ],
            Output::Regressions => &[
                ("entity", Text), ("group", Text), ("model", Text), ("step", Count), ("pairs", Count),
                ("r2", Number), ("term", Text), ("estimate", Number), ("std_error", Number),
                ("t", Number), ("p", Number),
            ],
        }
    }
}
