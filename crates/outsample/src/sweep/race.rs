//! Choosing as you go among any number of cells, keeping only the leader at each date.

use serde::{Deserialize, Serialize};

use crate::score::r2_oos;
use crate::summary::{AsYouGo, Progression};
use crate::{Dating, RowDate, Stamp};

/// The squared errors of a model, and of its benchmark.
pub(super) type Losses = [f64; 2];

pub(super) fn plus(a: Losses, b: Losses) -> Losses {
    [a[0] + b[0], a[1] + b[1]]
}

/// One model's errors in one cell, with a place for each date of the clock.
pub(super) struct Record {
    /// Of the forecasts that were made on each date.
    made: Vec<Losses>,
    /// Of the forecasts whose outcomes became known on each date.
    matured: Vec<f64>,
}

impl Record {
    pub(super) fn new(dates: usize) -> Self {
        Record { made: vec![[0.0; 2]; dates], matured: vec![0.0; dates] }
    }

    /// `origin` and `outcome` are places among the dates.
    pub(super) fn add(&mut self, (origin, outcome): (usize, usize), losses: Losses) {
        self.made[origin] = plus(self.made[origin], losses);
        self.matured[outcome] += losses[0];
    }
}

/// The leaders among the cells so far. Races merge, and the earlier cell wins a tie.
#[derive(Serialize, Deserialize)]
pub(super) struct Race {
    leaders: Vec<Leader>,
    /// The squared error of the cell that is best in the end, and its gain on each date.
    best: (f64, Vec<f64>),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Leader {
    cell: usize,
    /// Its squared error on the outcomes known by this date: all that the choice may see.
    known: f64,
    made: Losses,
}

impl Race {
    pub(super) fn of(cell: usize, Record { made, matured }: Record) -> Self {
        let mut known = 0.0;
        let leader = |(&made, matured): (&Losses, f64)| {
            known += matured;
            Leader { cell, known, made }
        };
        let leaders = made.iter().zip(matured).map(leader).collect();
        Race {
            leaders,
            best: (known, made.iter().map(|[model, benchmark]| benchmark - model).collect()),
        }
    }

    pub(super) fn merge(&mut self, later: Race) {
        for (leader, rival) in self.leaders.iter_mut().zip(later.leaders) {
            if rival.known < leader.known {
                *leader = rival;
            }
        }
        if later.best.0 < self.best.0 {
            self.best = later.best;
        }
    }

    /// The dates on which forecasts were made, each with its place.
    fn origins(&self) -> impl Iterator<Item = (usize, &Leader)> + Clone {
        self.leaders.iter().enumerate().filter(|(_, leader)| leader.made != [0.0; 2])
    }

    /// None if no error was known at any origin.
    pub(super) fn as_you_go(&self) -> Option<AsYouGo> {
        let chosen = self.origins().map(|(_, leader)| leader);
        chosen.clone().any(|leader| leader.known > 0.0).then(|| AsYouGo {
            r2_oos: r2_oos(chosen.clone().map(|leader| leader.made).fold([0.0; 2], plus)),
            switches: chosen.clone().zip(chosen.skip(1)).filter(|(a, b)| a.cell != b.cell).count(),
        })
    }

    pub(super) fn progression(&self, dates: &[Stamp], dating: Dating) -> Progression {
        const POINTS: usize = 500;
        let (mut gains, mut points) = ([0.0; 2], Vec::new());
        for (at, Leader { made: [model, benchmark], .. }) in self.origins() {
            gains = plus(gains, [self.best.1[at], benchmark - model]);
            points.push((dates[at], gains));
        }
        let wholes = [self.best.0 + gains[0], self.origins().map(|(_, it)| it.made[1]).sum()];
        let mut kept: Vec<_> =
            points.iter().rev().step_by(points.len().div_ceil(POINTS).max(1)).collect();
        kept.reverse();
        let [best, as_you_go] =
            [0, 1].map(|at| kept.iter().map(|(_, gains)| gains[at] / wholes[at]).collect());
        Progression {
            dates: kept.iter().map(|(date, _)| RowDate(*date, dating)).collect(),
            best,
            as_you_go,
        }
    }
}
