//! The least that has to be kept of a run that is only one among many.

use super::{Scores, Sums};
use crate::strategy::{Book, Ledger, Portfolio};
use crate::{EntityResult, Plan};

/// Each model's sums and trades, over the entities so far.
pub(crate) struct Totals {
    sums: Vec<Sums>,
    portfolio: Portfolio,
}

impl Totals {
    pub(crate) fn new(plan: &Plan) -> Self {
        Totals { sums: vec![Sums::new(plan); plan.models.len()], portfolio: Portfolio::default() }
    }

    pub(crate) fn add(&mut self, entity: &EntityResult) {
        for (model, sums) in self.sums.iter_mut().enumerate() {
            sums.add_entity(entity, model);
        }
        entity.ledgers.iter().take(1).for_each(|ledger| self.portfolio.add(ledger, &entity.clock));
    }

    pub(crate) fn scores(&self) -> Vec<Scores> {
        self.sums.iter().map(Sums::scores).collect()
    }

    /// For each model, a measure of its strategy, if it was traded.
    pub(crate) fn of_strategies<T>(&self, measure: impl Fn(&Ledger, &Book) -> T) -> Vec<Option<T>> {
        let ledger = self.portfolio.ledger().0;
        let book = |model| ledger.books.iter().find(|book| book.model == Some(model));
        (0..self.sums.len()).map(|model| Some(measure(&ledger, book(model)?))).collect()
    }
}
