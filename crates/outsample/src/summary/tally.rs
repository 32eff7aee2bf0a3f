//! Gathers what the summary needs of each entity, so that its forecasts need not be kept.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Clock, Skipped};
use crate::backtest::TermTally;
use crate::plan::Benchmark;
use crate::score::{Added, Gains, Sums, r2_oos};
use crate::strategy::Portfolio;
use crate::{EntityResult, Error, Plan, RowDate, timeline};

/// How many different notes on a panel's entities are kept.
const NOTES: usize = 10;

/// The entities so far. Tallies merge.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tally {
    pub(crate) entities: usize,
    pub(crate) models: Vec<ModelTally>,
    /// By step.
    pub(crate) gains: Vec<Gains>,
    /// Each group's count of entities, and each model's sums.
    pub(super) groups: BTreeMap<String, (usize, Vec<Sums>)>,
    /// For how many entities each served.
    pub(super) benchmarks: Vec<(Benchmark, usize)>,
    pub(super) clock: Option<Clock>,
    /// That of the entity with most rows.
    pub(crate) longest_clock: Option<timeline::Clock<'static>>,
    /// On the forecasts, and on the in-sample fits.
    pub(crate) portfolios: [Portfolio; 2],
    pub(super) notes: Vec<Note>,
    pub(super) further_notes: usize,
    pub(super) skipped: Vec<Skipped>,
    pub(crate) first_skip: Option<Error>,
    /// The latest entity's sums, by step and then model.
    #[serde(skip)]
    scratch: Vec<Added>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Note {
    pub(super) text: String,
    pub(super) first_entity: String,
    pub(super) entities: usize,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct ModelTally {
    pub(super) steps: Vec<Sums>,
    pub(crate) fits: usize,
    pub(super) terms: Vec<TermTally>,
    /// How many recursive paths exploded, and the entity and origin of the first.
    pub(super) exploded: usize,
    pub(super) first_exploded: Option<(String, RowDate)>,
    /// Each entity's R² out of sample.
    pub(super) r2s: Vec<f64>,
    /// The entity with most squared error, and that error.
    pub(super) largest: (String, f64),
    /// The in-sample fits' pairs, and their sums of squares.
    pub(super) in_sample: (usize, [f64; 2]),
}

impl Tally {
    pub(crate) fn new(plan: &Plan) -> Self {
        let steps = plan.target.steps.len();
        let model = ModelTally { steps: vec![Sums::new(plan); steps], ..ModelTally::default() };
        Tally {
            entities: 0,
            models: vec![model; plan.models.len()],
            gains: vec![Gains::default(); steps],
            groups: BTreeMap::new(),
            benchmarks: Vec::new(),
            clock: None,
            longest_clock: None,
            portfolios: Default::default(),
            notes: Vec::new(),
            further_notes: 0,
            skipped: Vec::new(),
            first_skip: None,
            scratch: Default::default(),
        }
    }

    pub(crate) fn add(&mut self, plan: &Plan, entity: &EntityResult) {
        let (added, models) = (&mut self.scratch, self.models.len());
        added.clear();
        let scale = entity.pooling_scale(plan);
        for (at, step) in entity.steps.iter().enumerate() {
            for (model, tally) in self.models.iter_mut().enumerate() {
                added.push(tally.steps[at].add(entity, step, model));
            }
            if scale.is_finite() {
                self.gains[at].add(plan, (entity, step), &added[at * models..], scale);
            }
        }
        for (at, model) in self.models.iter_mut().enumerate() {
            model.add(entity, at, added.chunks_exact(models).map(|step| step[at].squares));
        }
        if let Some(name) = &entity.group {
            let (count, sums) = match self.groups.get_mut(name) {
                Some(group) => group,
                None => {
                    self.groups.entry(name.clone()).or_insert((0, vec![Sums::new(plan); models]))
                }
            };
            *count += 1;
            sums.iter_mut().enumerate().for_each(|(model, sums)| sums.add_entity(entity, model));
        }
        self.entities += 1;
        self.add_benchmark(entity.benchmark, 1);
        self.add_clock(Clock::of(entity), &entity.clock);
        self.portfolios
            .iter_mut()
            .zip(&entity.ledgers)
            .for_each(|(all, one)| all.add(one, &entity.clock));
        let most = if plan.is_panel() { NOTES } else { usize::MAX };
        entity.notes.lines().for_each(|note| self.add_note((note, &entity.name), 1, most));
    }

    pub(crate) fn skip(&mut self, entity: &str, why: Error) {
        self.skipped.push(Skipped { entity: entity.into(), reason: why.cause().into() });
        self.first_skip.get_or_insert(why);
    }

    pub(crate) fn merge(&mut self, other: Tally) {
        if self.entities + self.skipped.len() == 0 {
            return *self = other;
        }
        self.entities += other.entities;
        self.models.iter_mut().zip(other.models).for_each(|(model, more)| model.merge(more));
        self.gains.iter_mut().zip(other.gains).for_each(|(gains, more)| gains.merge(more));
        other
            .groups
            .into_iter()
            .for_each(|(name, (count, sums))| self.add_group(name, count, sums));
        other.benchmarks.into_iter().for_each(|(it, count)| self.add_benchmark(it, count));
        if let (Some(clock), Some(longest)) = (other.clock, &other.longest_clock) {
            self.add_clock(clock, longest);
        }
        self.portfolios.iter_mut().zip(other.portfolios).for_each(|(all, more)| all.merge(more));
        other
            .notes
            .iter()
            .for_each(|it| self.add_note((&it.text, &it.first_entity), it.entities, NOTES));
        self.further_notes += other.further_notes;
        self.skipped.extend(other.skipped);
        self.first_skip = self.first_skip.take().or(other.first_skip);
    }

    fn add_group(&mut self, name: String, entities: usize, sums: Vec<Sums>) {
        let Some((count, all)) = self.groups.get_mut(&name) else {
            self.groups.insert(name, (entities, sums));
            return;
        };
        *count += entities;
        all.iter_mut().zip(sums).for_each(|(all, more)| all.merge(&more));
    }

    fn add_benchmark(&mut self, benchmark: Benchmark, entities: usize) {
        match self.benchmarks.iter_mut().find(|(known, _)| *known == benchmark) {
            Some((_, count)) => *count += entities,
            None => self.benchmarks.push((benchmark, entities)),
        }
    }

    fn add_clock(&mut self, more: Clock, longest: &timeline::Clock<'_>) {
        if self.clock.as_ref().is_none_or(|clock| more.rows > clock.rows) {
            self.longest_clock = Some(longest.to_static());
        }
        self.clock = Some(self.clock.take().map_or(more, |clock| clock.spanning(more)));
    }

    fn add_note(&mut self, (text, entity): (&str, &str), entities: usize, most: usize) {
        match self.notes.iter().position(|note| note.text == text) {
            Some(at) => self.notes[at].entities += entities,
            None if self.notes.len() >= most => self.further_notes += entities,
            None => {
                self.notes.push(Note { text: text.into(), first_entity: entity.into(), entities })
            }
        }
    }
}

impl ModelTally {
    fn add(
        &mut self,
        entity: &EntityResult,
        model: usize,
        squares: impl Iterator<Item = [f64; 2]>,
    ) {
        for track in entity.steps.tracks(model) {
            self.fits += track.fit_count;
            TermTally::merge_all(&mut self.terms, &track.tallies);
            self.exploded += track.exploded.len();
            if let (None, Some(&origin)) = (&self.first_exploded, track.exploded.iter().min()) {
                self.first_exploded = Some((entity.name.clone(), entity.clock.date(origin)));
            }
        }
        let errors @ [error, _] =
            squares.fold([0.0; 2], |sums, step| [sums[0] + step[0], sums[1] + step[1]]);
        self.r2s.push(r2_oos(errors));
        if error > self.largest.1 {
            self.largest = (entity.name.clone(), error);
        }
        if let Some(fit) = &entity.steps.tracks(model)[0].in_sample {
            self.add_in_sample((fit.pairs, fit.squares));
        }
    }

    fn add_in_sample(&mut self, (pairs, squares): (usize, [f64; 2])) {
        self.in_sample.0 += pairs;
        self.in_sample.1.iter_mut().zip(squares).for_each(|(sum, more)| *sum += more);
    }

    fn merge(&mut self, other: ModelTally) {
        self.steps.iter_mut().zip(&other.steps).for_each(|(step, more)| step.merge(more));
        self.fits += other.fits;
        TermTally::merge_all(&mut self.terms, &other.terms);
        self.exploded += other.exploded;
        self.first_exploded = self.first_exploded.take().or(other.first_exploded);
        self.r2s.extend(other.r2s);
        if other.largest.1 > self.largest.1 {
            self.largest = other.largest;
        }
        self.add_in_sample(other.in_sample);
    }

    /// Over all the steps.
    pub(crate) fn sums(&self) -> Sums {
        let mut pooled = self.steps[0].clone();
        self.steps[1..].iter().for_each(|step| pooled.merge(step));
        pooled
    }
}

impl Clock {
    fn of(entity: &EntityResult) -> Self {
        let outcome = |pick: fn(&[usize]) -> Option<&usize>| {
            entity.steps.iter().filter_map(move |step| Some(pick(step.scored())? + step.horizon()))
        };
        let clock = &entity.clock;
        Clock {
            frequency: clock.frequency(),
            unit: clock.frequency().unit(),
            rows: clock.len(),
            first: clock.date(0),
            last: clock.date(clock.len() - 1),
            test_from: clock.date(outcome(<[_]>::first).min().unwrap_or(0)),
            test_to: clock.date(outcome(<[_]>::last).max().unwrap_or(0)),
        }
    }

    fn spanning(self, other: Clock) -> Self {
        let earlier = |a, b| std::cmp::min_by_key(a, b, |date: &RowDate| date.0);
        let later = |a, b| std::cmp::max_by_key(a, b, |date: &RowDate| date.0);
        Clock {
            first: earlier(self.first, other.first),
            last: later(self.last, other.last),
            test_from: earlier(self.test_from, other.test_from),
            test_to: later(self.test_to, other.test_to),
            ..if other.rows > self.rows { other } else { self }
        }
    }
}
