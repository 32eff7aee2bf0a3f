//! From the results of all cells to ranks and searches.

use std::collections::{BTreeMap, HashMap};

use super::Sweep;
use super::contest::{Results, Row, Terms};
use super::effects::main_effects;
use crate::audit::{p_value, verdict};
use crate::model::BASELINES;
use crate::summary::{Failure, LuckMethod, Parameter, Search, SearchTest, Swept};
use crate::{Error, Result};

impl Sweep {
    /// The cell to show in full, and all that was found. Fails if no cell ran.
    pub(super) fn findings(&self, terms: &Terms, results: Results) -> Result<(usize, Swept)> {
        let Results { mut rows, failures, races, chance } = results;
        let surveyed = terms.survey.failures.iter().map(|(cell, error)| (*cell, error.clone()));
        let failures: BTreeMap<usize, Error> = surveyed.chain(failures).collect();
        if let (true, Some((&cell, error))) = (rows.is_empty(), failures.first_key_value()) {
            let values = Parameter::spell_all(&Parameter::all_in(&self.parameters, cell));
            return Err(error.clone().about(&format!("no cell can run, such as {values}")));
        }
        let key = |row: &Row| (row.target, row.scores.model);
        let mut ranked: Vec<&mut Row> =
            rows.iter_mut().filter(|row| row.squared_error.is_some()).collect();
        ranked.sort_by(|a, b| {
            let [first, second] = [a, b].map(|row| row.squared_error.unwrap_or(f64::NAN));
            let [own, other] =
                [a, b].map(|row| row.scores.strategy.as_ref().map_or(0.0, |it| it.sharpe));
            key(a).cmp(&key(b)).then(first.total_cmp(&second)).then(other.total_cmp(&own))
        });
        let mut searches: Vec<(Search, &Row)> = Vec::new();
        for rivals in ranked.chunk_by_mut(|a, b| key(a) == key(b)) {
            rivals.iter_mut().zip(1..).for_each(|(row, rank)| row.scores.rank = Some(rank));
            let (winner, best) = (&*rivals[0], &rivals[0].scores);
            let is_fixed = |it: &&Parameter| {
                it.values.len() > 1
                    && rivals.iter().all(|row| it.of_cell[row.scores.cell] == it.of_cell[best.cell])
            };
            let search = Search {
                model: best.name.clone(),
                fixed: Parameter::all_in(self.parameters.iter().filter(is_fixed), best.cell),
                cells: rivals.len(),
                n: best.n_common,
                best_cell: best.cell,
                best: Parameter::all_in(&self.parameters, best.cell),
                r2_oos: best.r2_oos_common,
                as_you_go: races
                    .get(&key(winner))
                    .filter(|_| rivals.len() > 1)
                    .and_then(|race| race.as_you_go()),
            };
            searches.push((search, winner));
        }
        let place = |row: &Row| (row.scores.cell, row.scores.model);
        searches
            .sort_by(|a, b| b.0.r2_oos.total_cmp(&a.0.r2_oos).then(place(a.1).cmp(&place(b.1))));

        let first = searches.first();
        let progression =
            first.filter(|(search, _)| search.as_you_go.is_some()).map(|(_, winner)| {
                let dates = &terms.survey.dates[&terms.survey.fields[&winner.target].clock];
                races[&key(winner)].progression(dates, winner.clock.1)
            });
        let placebo = first
            .filter(|_| terms.draws > 0)
            .map(|(_, winner)| test(winner, &chance, terms.survey.method()));
        let verdict =
            first.zip(placebo.as_ref()).map(|((search, _), test)| verdict(search.r2_oos, test.p));
        let searches: Vec<Search> = searches.into_iter().map(|(search, _)| search).collect();
        let shown = searches.first().map_or(rows[0].scores.cell, |search| search.best_cell);
        let rows: Vec<_> = rows.into_iter().map(|row| row.scores).collect();
        let swept = Swept {
            design: self.design,
            cells: self.cells(),
            parameters: self.parameters.clone(),
            failures: self.by_cause(&failures),
            main_effects: main_effects(&self.parameters, &rows),
            searches,
            progression,
            placebo,
            verdict,
            rows,
        };
        Ok((shown, swept))
    }

    fn by_cause(&self, failures: &BTreeMap<usize, Error>) -> Vec<Failure> {
        let (mut all, mut places) = (Vec::<Failure>::new(), HashMap::new());
        for (&cell, error) in failures {
            let at = *places.entry(error.cause()).or_insert_with(|| {
                let first = Parameter::all_in(&self.parameters, cell);
                all.push(Failure { reason: error.cause().into(), first, cells: Vec::new() });
                all.len() - 1
            });
            all[at].cells.push(cell);
        }
        all
    }
}

/// The winner's closest contest with chance.
fn test(winner: &Row, chance: &[Vec<f64>], method: LuckMethod) -> SearchTest {
    let tests = winner.against_chance.iter().map(|&(rival, score)| {
        let (scores, closest_baseline) =
            (chance[rival].clone(), BASELINES.get(rival).map(|it| it.name()));
        let p = p_value(score, scores.iter().copied());
        SearchTest { method, draws: scores.len(), p, closest_baseline, score, scores }
    });
    let untested = SearchTest {
        method,
        draws: 0,
        p: f64::NAN,
        closest_baseline: None,
        score: f64::NAN,
        scores: Vec::new(),
    };
    tests
        .reduce(|closest, next| if next.p > closest.p { next } else { closest })
        .unwrap_or(untested)
}
