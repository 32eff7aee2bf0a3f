//! The `[strategy]` section.

use crate::Result;
use crate::formula::{Compiler, NodeId, Program, Target};
use crate::study::Section;

#[derive(Clone)]
pub(crate) struct Strategy {
    /// Computes `weight` from the forecasts and then the `columns`.
    pub(crate) program: Program,
    pub(crate) weight: NodeId,
    pub(crate) columns: Vec<NodeId>,
    /// The simple return over each row.
    pub(crate) returns: NodeId,
    /// As a share of each change of position.
    pub(crate) cost: f64,
    pub(crate) delay: usize,
    /// The formula and its text.
    pub(crate) annual_risk_free: Option<(NodeId, String)>,
    pub(crate) rows_per_year: Option<f64>,
}

impl Strategy {
    pub(super) fn read(
        section: &Section<'_>,
        backtest: &Section<'_>,
        target: &Target,
        compiler: &mut Compiler<'_>,
    ) -> Result<Self> {
        let Some(returns) = target.one_row_return else {
            return Err(section
                .error("a strategy needs a return to earn, and this target is a level")
                .mend("use a target such as future_return(PRICE, 1), or remove [strategy]"));
        };
        if let Some(holdout) = backtest.given("holdout") {
            return Err(holdout
                .error("a strategy trades at every origin, and `holdout` leaves only one")
                .mend("use `test` instead"));
        }
        let (weight, forecast) =
            compiler.weight(&section.required("weight", "add weight = \"sign(forecast)\"")?)?;
        let mut columns = compiler.graph.columns(&[weight]).1;
        columns.retain(|&column| column != forecast);
        let given = [&[forecast], &columns[..]].concat();
        Ok(Strategy {
            program: Program::new(&compiler.graph, &[weight], &given),
            weight,
            columns,
            returns,
            cost: section.get("cost_bps").number(0.0..=1e4, "a number from 0 to 10,000")? / 1e4,
            delay: section.get("delay").count(0)?,
            annual_risk_free: section.optional("annual_risk_free", |rate| {
                let text = rate
                    .as_number()
                    .map_or_else(|| rate.text().map(String::from), |it| Ok(it.to_string()));
                Ok((compiler.series(rate)?, text?))
            })?,
            rows_per_year: section
                .optional("rows_per_year", |rows| rows.number(1e-3.., "a number above 0"))?,
        })
    }

    /// What it reads from the study's formulas.
    pub(super) fn roots(&self) -> impl Iterator<Item = NodeId> {
        self.columns.iter().copied().chain(self.annual_risk_free.as_ref().map(|rate| rate.0))
    }
}
