//! Entities' strategies held in equal shares.

use serde::{Deserialize, Serialize};

use super::{Book, Ledger};
use crate::Stamp;
use crate::score::ByPeriod;
use crate::timeline::Clock;

/// A book's weight, position, trade and return.
const COLUMNS: usize = 4;

/// The sums of entities' ledgers, by calendar period. Portfolios merge.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Portfolio {
    /// The cash return, and then each book's columns.
    sums: ByPeriod,
    models: Vec<Option<usize>>,
    rows_per_year: f64,
}

impl Portfolio {
    pub(crate) fn add(&mut self, ledger: &Ledger, clock: &Clock<'_>) {
        if self.models.is_empty() {
            self.models = ledger.books.iter().map(|book| book.model).collect();
            self.rows_per_year = ledger.rows_per_year;
        }
        let width = 1 + COLUMNS * ledger.books.len();
        self.sums.add(width, clock, ledger.rows.iter().copied(), |at, sums| {
            sums[0] += ledger.cash[at];
            for (sums, book) in sums[1..].chunks_mut(COLUMNS).zip(&ledger.books) {
                let columns = [&book.weights, &book.positions, &book.trades, &book.returns];
                sums.iter_mut().zip(columns).for_each(|(sum, column)| *sum += column[at]);
            }
        });
    }

    pub(crate) fn merge(&mut self, other: Portfolio) {
        if self.models.is_empty() {
            return *self = other;
        }
        self.sums.merge(other.sums);
    }

    /// In each period, the mean over the entities that traded in it; and the periods' last dates.
    pub(crate) fn ledger(&self) -> (Ledger, &[Stamp]) {
        let book = |(at, &model): (usize, &Option<usize>)| {
            let [weights, positions, trades, returns] =
                std::array::from_fn(|column| self.sums.means(1 + COLUMNS * at + column));
            Book { model, weights, positions, trades, returns }
        };
        let ledger = Ledger {
            rows: (0..self.sums.dates().len()).collect(),
            cash: self.sums.means(0),
            rows_per_year: self.rows_per_year,
            books: self.models.iter().enumerate().map(book).collect(),
        };
        (ledger, self.sums.dates())
    }
}
