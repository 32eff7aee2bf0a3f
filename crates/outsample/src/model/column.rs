//! Forecasts that were made elsewhere, and arrive as a column.

use super::{Kind, Method};
use crate::formula::FeatureValues;
use crate::study::{Key, Shape};

pub(super) const KIND: Kind = Kind {
    name: "column",
    keys: &[Key::new("dated_by", Shape::Text, "What a forecast's date is: origin or outcome")],
    read: |section, features, _| {
        if !matches!(features, [only] if only.values != FeatureValues::FreshNoise) {
            return Err(section
                .error("a model of kind `column` takes exactly one feature")
                .mend("write features = [\"NAME\"], with the column that holds the forecasts"));
        }
        let mend = "add dated_by = \"origin\" if each forecast stands on the row when it was made, or \
                    dated_by = \"outcome\" if on the row that it is for";
        let meanings = [("origin", DatedBy::Origin), ("outcome", DatedBy::Outcome)];
        Ok(Method::Column(section.required("dated_by", mend)?.choice(&meanings)?))
    },
};

/// On which row a forecast stands.
#[derive(Clone, Copy)]
pub(crate) enum DatedBy {
    Origin,
    Outcome,
}

impl DatedBy {
    /// The forecast at each origin.
    pub(crate) fn forecasts(self, column: &[f64], horizon: usize) -> Vec<f64> {
        match self {
            DatedBy::Origin => column.to_vec(),
            DatedBy::Outcome => {
                let later = column.iter().copied().skip(horizon).chain(std::iter::repeat(f64::NAN));
                later.take(column.len()).collect()
            }
        }
    }
}
