//! The `[sweep]` section: what varies, and which combinations are tried.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use toml::Value;

use crate::study::{RANGE, Section, Setting, section_keys};
use crate::summary::{Design, Parameter};
use crate::{Error, Result, Study, grouped, random};

const MAX_CELLS: usize = 1_000_000;
/// `sobol_burley` is silently wrong past this many samples.
const MAX_SAMPLES: usize = 1 << 16;
const MAX_PARAMETERS: usize = 64;
/// How many values a grid takes from a real range, unless it is told.
const POINTS: usize = 10;

/// The cells of a sweep, not yet drawn.
pub(crate) struct Space<'a> {
    pub(crate) design: Design,
    pub(crate) cells: usize,
    axes: Vec<Axis<'a>>,
}

struct Axis<'a> {
    name: String,
    setting: Setting<'a>,
    values: Values,
}

enum Values {
    Listed(Vec<Value>),
    /// Only in a sampled design.
    Between(Range),
}

#[derive(Clone, Copy)]
struct Range {
    from: f64,
    to: f64,
    is_whole: bool,
    is_log: bool,
}

impl<'a> Space<'a> {
    pub(crate) fn read(sweep: &Section<'a>, study: &Study) -> Result<Self> {
        let designs =
            [Design::Grid, Design::Sobol, Design::LatinHypercube].map(|it| (it.name(), it));
        let design = sweep.get("design").choice(&designs)?;
        let mut entries = Vec::new();
        flatten("", sweep.named("values")?, &mut entries)?;
        if !(1..=MAX_PARAMETERS).contains(&entries.len()) {
            return Err(sweep
                .error(format!(
                    "a sweep varies from 1 to {MAX_PARAMETERS} parameters, not {}",
                    entries.len()
                ))
                .mend("under [sweep.values], write one a line, such as back = [5, 10, 20]"));
        }
        let axis = |(name, setting): (String, Setting<'a>)| {
            check_name(&name, study).map_err(|error| setting.locate_key(error))?;
            Ok(Axis { values: Values::read(&setting, design)?, name, setting })
        };
        let axes: Vec<Axis<'a>> = entries.into_iter().map(axis).collect::<Result<_>>()?;
        let cells = match (design, sweep.given("samples")) {
            (Design::Grid, Some(samples)) => {
                return Err(samples
                    .error("a grid has every combination, so it takes no `samples`")
                    .mend("set design = \"sobol\", or give a range its own `points`"));
            }
            (Design::Grid, None) => {
                axes.iter().fold(1_usize, |cells, axis| cells.saturating_mul(axis.values.len()))
            }
            _ => sweep.get("samples").count_within(1, MAX_SAMPLES)?,
        };
        if cells > MAX_CELLS {
            return Err(too_many(|cause| sweep.error(cause)));
        }
        Ok(Space { design, cells, axes })
    }

    /// The names that `[parameters]` does not have, each with the error for when nothing uses it.
    pub(crate) fn undeclared(&self, study: &Study) -> Vec<(&str, Error)> {
        let axes = self.axes.iter().filter(|axis| !study.has_setting(&axis.name));
        axes.map(|it| (&*it.name, it.setting.locate_key(study.unknown_override(&it.name))))
            .collect()
    }

    /// Each parameter's value in every cell. In a grid the last varies fastest.
    pub(crate) fn draw(&self, seed: u64) -> Vec<Parameter> {
        let (cells, seed) = (0..self.cells, random::mix_name(seed, "sweep"));
        let mut run = self.cells;
        let parameter = |(at, axis): (usize, &Axis<'_>)| {
            let places: Vec<f64> = match self.design {
                Design::Grid => {
                    let levels = axis.values.len();
                    run /= levels;
                    cells
                        .clone()
                        .map(|cell| ((cell / run % levels) as f64 + 0.5) / levels as f64)
                        .collect()
                }
                Design::Sobol => {
                    let sample = |cell| sobol_burley::sample(cell as u32, at as u32, seed as u32);
                    cells.clone().map(sample).map(f64::from).collect()
                }
                Design::LatinHypercube => {
                    let middle = |slice| (slice as f64 + 0.5) / self.cells as f64;
                    let mut places: Vec<f64> = cells.clone().map(middle).collect();
                    places.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(random::mix(
                        seed, at as u64,
                    )));
                    places
                }
            };
            let (values, of_cell) = axis.values.at(&places);
            Parameter { name: axis.name.clone(), values, of_cell }
        };
        self.axes.iter().enumerate().map(parameter).collect()
    }
}

fn too_many(error: impl Fn(String) -> Error) -> Error {
    error(format!("this is more than {} cells, the limit for a sweep", grouped(MAX_CELLS)))
        .mend("take a longer `step`, or sample the space with design = \"sobol\"")
}

/// TOML reads `backtest.window = […]` as a table within a table.
fn flatten<'a>(
    prefix: &str,
    settings: Vec<Setting<'a>>,
    found: &mut Vec<(String, Setting<'a>)>,
) -> Result<()> {
    for setting in settings {
        let name = format!("{prefix}{}", setting.key());
        let is_range = |table: &toml::Table| {
            name != "calendar" && RANGE.iter().any(|key| table.contains_key(key.name))
        };
        match setting.value().as_table() {
            Some(table) if !table.is_empty() && !is_range(table) => {
                flatten(&format!("{name}."), setting.open()?.entries(), found)?;
            }
            _ => found.push((name, setting)),
        }
    }
    Ok(())
}

/// Refuses a dotted key that is unknown, or that says how a file is read.
fn check_name(name: &str, study: &Study) -> Result<()> {
    let parts: Vec<&str> = name.split('.').collect();
    match parts[..] {
        ["data", .., "known_after" | "dated"] | ["data", .., "series", _] => {}
        ["data" | "sweep", ..] => {
            return Err(Error::study(format!("`{name}` cannot be swept: files are read once"))
                .mend("to compare columns, sweep a parameter that names them"));
        }
        [_] => return Ok(()),
        ["parameters" | "series", _] => {}
        [section, .., last] => {
            let all = section_keys();
            let is_here = |home: &str| home == section || (home, section) == ("backtest", "model");
            let keys = || all.iter().filter(|(home, _)| is_here(home)).map(|(_, key)| key.name);
            if !keys().any(|key| key == last) {
                return Err(Error::study(format!("there is no key `{name}`")).suggest(last, keys()));
            }
        }
        [] => unreachable!("splitting gives at least one part"),
    }
    study.clone().set_value(name, 0.into()).map_err(Error::without_place)
}

impl Values {
    fn read(setting: &Setting<'_>, design: Design) -> Result<Self> {
        let example = "write [5, 10, 20] or { from = 5, to = 20 }";
        if !setting.value().is_table() {
            let listed: Vec<Value> = setting.items().iter().map(|it| it.value().clone()).collect();
            return match listed.is_empty() {
                true => Err(setting.error("the list has no value").mend(example)),
                false => Ok(Values::Listed(listed)),
            };
        }
        let section = setting.section(RANGE)?;
        let (from, to) = (section.required("from", example)?, section.required("to", example)?);
        let is_log = section.get("log").flag()?;
        let low = match is_log {
            true => from.number(f64::MIN_POSITIVE..=1e15, "above 0 in a `log` range")?,
            false => from.number(-1e15..=1e15, "a number")?,
        };
        let high = to.number(low..=1e15, &format!("at least `from`, {low}"))?;
        let (step, points) = (section.given("step"), section.given("points"));
        let is_whole = ![&from, &to].into_iter().chain(&step).any(Setting::is_decimal);
        let range = Range { from: low, to: high, is_whole, is_log };
        let stepped = |step: f64| {
            // Rounding must not lose the last value of 0.1 to 0.3 by 0.1.
            let steps = ((high - low) / step + 1e-9) as usize;
            match steps < MAX_CELLS {
                true => Ok((0..=steps).map(|at| low + at as f64 * step).collect()),
                false => Err(too_many(|cause| setting.error(cause))),
            }
        };
        let spread = |points: usize| {
            (0..points).map(|at| range.along(at as f64 / (points - 1) as f64, high)).collect()
        };
        let numbers: Vec<f64> = match (step, points) {
            (Some(step), points) if points.is_some() || is_log => {
                return Err(step
                    .error("`step` goes with neither `points` nor `log`")
                    .mend("remove one"));
            }
            (Some(step), _) => stepped(step.number(f64::MIN_POSITIVE.., "above 0")?)?,
            (None, Some(points)) => match points.count_within(2, MAX_CELLS)? {
                count if is_whole && count as f64 > high - low + 1.0 => {
                    return Err(points
                        .error(format!("there are not {count} whole numbers from {low} to {high}"))
                        .mend(format!("for real numbers, write from = {low:.1}")));
                }
                count => spread(count),
            },
            (None, None) if design != Design::Grid => return Ok(Values::Between(range)),
            (None, None) if is_whole && !is_log => stepped(1.0)?,
            (None, None) => spread(POINTS),
        };
        let mut listed: Vec<Value> = numbers.into_iter().map(|it| range.value(it)).collect();
        listed.dedup();
        Ok(Values::Listed(listed))
    }

    fn len(&self) -> usize {
        match self {
            Values::Listed(values) => values.len(),
            Values::Between(_) => usize::MAX,
        }
    }

    /// The distinct values at these places from 0 to 1, and which of them each place has.
    fn at(&self, places: &[f64]) -> (Vec<Value>, Vec<u32>) {
        let range = match self {
            Values::Listed(values) => {
                let level = |place: &f64| (place * values.len() as f64) as u32;
                return (values.clone(), places.iter().map(level).collect());
            }
            Values::Between(range) => range,
        };
        // Every whole number gets its full share, the last one too.
        let number = |&place: &f64| match range.is_whole {
            true => range.along(place, range.to + 1.0).floor().clamp(range.from, range.to),
            false => range.along(place, range.to),
        };
        let numbers: Vec<f64> = places.iter().map(number).collect();
        let mut distinct = numbers.clone();
        distinct.sort_by(f64::total_cmp);
        distinct.dedup();
        let of_cell =
            numbers.iter().map(|number| distinct.partition_point(|it| it < number) as u32);
        (distinct.iter().map(|&it| range.value(it)).collect(), of_cell.collect())
    }
}

impl Range {
    /// The number that lies `share` of the way to `end`.
    fn along(self, share: f64, end: f64) -> f64 {
        match self.is_log {
            true => self.from * (end / self.from).powf(share),
            false => self.from + share * (end - self.from),
        }
    }

    /// Real numbers are rounded to twelve digits of the range, so that 0.1 + 0.2 is 0.3.
    fn value(self, number: f64) -> Value {
        if self.is_whole {
            return Value::Integer(number.round() as i64);
        }
        let is_dust = !self.is_log && number.abs() < 1e-12 * (self.to - self.from);
        Value::Float(if is_dust { 0.0 } else { format!("{number:.11e}").parse().unwrap_or(number) })
    }
}
