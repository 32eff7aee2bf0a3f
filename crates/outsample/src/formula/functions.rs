//! The table of formula functions. A row here is all that a new function needs: the checker, the
//! suggestions and the no-look-ahead tests read it.

use std::ops::Range;

use outsample_kernels::elementwise::{exp, ln, map};
use outsample_kernels::rolling::{self, Moment};

use super::graph::{Graph, NodeId, span};
use crate::random;

/// The arguments of one evaluation.
pub(super) struct Call<'a> {
    pub(super) series: &'a [&'a [f64]],
    pub(super) constants: &'a [f64],
    /// Which of the clock's rows these are.
    pub(super) rows: Range<usize>,
    /// The seed of this entity's random columns.
    pub(super) stream: u64,
}

/// What an argument has to be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Series,
    /// A whole number, at least this.
    Count(usize),
    /// A whole number of rows, at least this, or `all`.
    Window(usize),
    /// From 0 to 1.
    Share,
    /// Any number from 1.
    FromOne,
}

#[derive(Clone, Copy)]
pub(super) struct Parameter {
    pub(super) name: &'static str,
    pub(super) kind: Kind,
    pub(super) default: Option<f64>,
}

/// Which earlier rows a function reads. The count of rows is its first constant.
#[derive(Clone, Copy)]
pub(super) enum Memory {
    None,
    Lag,
    Change,
    Window,
    /// Every earlier row, with fading weights.
    Fading,
    /// The first value.
    Start,
    /// No values, only the row's number.
    Position,
    /// No values, only chance.
    Draw,
}

/// A group's features and their names, from the texts of its arguments and their values.
type Expand = fn(&mut Graph, &[&str], &[NodeId], &[f64]) -> Vec<(String, NodeId)>;

#[derive(Clone, Copy)]
pub(super) enum Compute {
    Rows(fn(&Call<'_>) -> Vec<f64>),
    /// Moments of one window share a pass.
    Moment(Moment),
    /// Quantiles of one window share an ordered buffer.
    Quantile,
    /// Shorthand for other functions.
    Formula(fn(&mut Graph, &[NodeId], &[f64]) -> NodeId),
    /// Several features at once.
    Group(Expand),
    /// Drawn by the backtest, for each fit.
    Fresh,
}

pub(super) struct Function {
    pub(super) name: &'static str,
    pub(super) parameters: &'static [Parameter],
    pub(super) memory: Memory,
    pub(super) compute: Compute,
}

impl Function {
    pub(super) fn signature(&self) -> String {
        let spell = |parameter: &Parameter| match parameter.default {
            Some(default) => format!("{}={default}", parameter.name),
            None => parameter.name.into(),
        };
        let parameters: Vec<String> = self.parameters.iter().map(spell).collect();
        format!("{}({})", self.name, parameters.join(", "))
    }
}

const fn needs(name: &'static str, kind: Kind) -> Parameter {
    Parameter { name, kind, default: None }
}

const X: Parameter = needs("x", Kind::Series);
const Y: Parameter = needs("y", Kind::Series);
const PRICE: Parameter = needs("p", Kind::Series);
const LEVEL: Parameter = needs("q", Kind::Share);
const ROWS: Parameter = Parameter { name: "n", kind: Kind::Count(1), default: Some(1.0) };
const STREAM: Parameter = Parameter { name: "k", ..ROWS };
const PERIOD: Parameter = needs("m", Kind::Count(2));

const fn window(least: usize) -> Parameter {
    needs("n", Kind::Window(least))
}

const fn row(
    name: &'static str,
    parameters: &'static [Parameter],
    memory: Memory,
    compute: Compute,
) -> Function {
    Function { name, parameters, memory, compute }
}

use Compute::{Formula, Fresh, Group, Quantile, Rows};

#[rustfmt::skip]
#[expect(clippy::redundant_closure, reason = "only a closure is sure to be inlined, and so vectorised")]
pub(super) const FUNCTIONS: &[Function] = &[
    row("lag", &[X, needs("n", Kind::Count(0))], Memory::Lag, Rows(|c| versus_earlier(c, |_, then| then))),
    row("diff", &[X, ROWS], Memory::Change, Rows(|c| versus_earlier(c, |now, then| now - then))),
    row("returns", &[PRICE, ROWS], Memory::Change, Rows(|c| versus_earlier(c, |now, then| growth(now, then) - 1.0))),
    row("log_returns", &[PRICE, ROWS], Memory::Change, Rows(|c| versus_earlier(c, #[inline(always)] |now, then| ln(growth(now, then))))),
    row("log", &[X], Memory::None, Rows(|c| each(c, #[inline(always)] |x| ln(x)))),
    row("exp", &[X], Memory::None, Rows(|c| each(c, #[inline(always)] |x| exp(x)))),
    row("sqrt", &[X], Memory::None, Rows(|c| each(c, f64::sqrt))),
    row("abs", &[X], Memory::None, Rows(|c| each(c, f64::abs))),
    row("sign", &[X], Memory::None, Rows(|c| each(c, |x| if x == 0.0 { 0.0 } else { x.signum() }))),
    row("clip", &[X, needs("lo", Kind::Series), needs("hi", Kind::Series)], Memory::None, Rows(clip)),
    row("mean", &[X, window(1)], Memory::Window, Compute::Moment(Moment::Mean)),
    row("sum", &[X, window(1)], Memory::Window, Compute::Moment(Moment::Sum)),
    row("std", &[X, window(2)], Memory::Window, Compute::Moment(Moment::Std)),
    row("skew", &[X, window(3)], Memory::Window, Compute::Moment(Moment::Skew)),
    row("kurt", &[X, window(4)], Memory::Window, Compute::Moment(Moment::Kurt)),
    row("zscore", &[X, window(2)], Memory::Window, Compute::Moment(Moment::ZScore)),
    row("min", &[X, window(1)], Memory::Window, Rows(|c| rolling::minimum(c.series[0], span(c.constants[0])))),
    row("max", &[X, window(1)], Memory::Window, Rows(|c| rolling::maximum(c.series[0], span(c.constants[0])))),
    row("compound", &[needs("r", Kind::Series), window(1)], Memory::Window, Rows(compound)),
    row("quantile", &[X, window(1), LEVEL], Memory::Window, Quantile),
    row("tail_ratio", &[X, window(1), LEVEL], Memory::Window, Formula(tail_ratio)),
    row("ewm", &[X, needs("span", Kind::FromOne)], Memory::Fading, Rows(|c| rolling::ewm(c.series[0], c.constants[0]))),
    row("rebase", &[X], Memory::Start, Rows(rebase)),
    row("moments", &[X, window(4)], Memory::Window, Group(moments)),
    row("lags", &[X, needs("n", Kind::Count(1))], Memory::Lag, Group(lags)),
    row("trend", &[], Memory::Position, Rows(|c| c.rows.clone().map(|row| (row + 1) as f64).collect())),
    row("season", &[PERIOD], Memory::Position, Group(seasons)),
    row("in_season", &[PERIOD, needs("k", Kind::Count(1))], Memory::Position, Rows(in_season)),
    row("noise", &[STREAM], Memory::Draw, Rows(|c| random::normals(random::mix(c.stream, c.constants[0] as u64), c.rows.len()))),
    row("fresh_noise", &[], Memory::Draw, Fresh),
];

#[rustfmt::skip]
const OPERATORS: &[Function] = &[
    row("+", &[X, Y], Memory::None, Rows(|c| paired(c, |x, y| x + y))),
    row("-", &[X, Y], Memory::None, Rows(|c| paired(c, |x, y| x - y))),
    row("*", &[X, Y], Memory::None, Rows(|c| paired(c, |x, y| x * y))),
    row("/", &[X, Y], Memory::None, Rows(|c| paired(c, |x, y| x / y))),
    row("^", &[X, Y], Memory::None, Rows(|c| paired(c, |x, y| if y == 2.0 { x * x } else { x.powf(y) }))),
    row("<", &[X, Y], Memory::None, Rows(|c| paired(c, |x, y| f64::from(x < y)))),
    row(">", &[X, Y], Memory::None, Rows(|c| paired(c, |x, y| f64::from(x > y)))),
    row("<=", &[X, Y], Memory::None, Rows(|c| paired(c, |x, y| f64::from(x <= y)))),
    row(">=", &[X, Y], Memory::None, Rows(|c| paired(c, |x, y| f64::from(x >= y)))),
    row("==", &[X, Y], Memory::None, Rows(|c| paired(c, |x, y| f64::from(x == y)))),
    row("!=", &[X, Y], Memory::None, Rows(|c| paired(c, |x, y| f64::from(x != y)))),
];

pub(super) fn function(name: &str) -> Option<&'static Function> {
    FUNCTIONS.iter().chain(OPERATORS).find(|function| function.name.eq_ignore_ascii_case(name))
}

/// How each formula function is called, such as `diff(x, n=1)`.
pub fn signatures() -> Vec<String> {
    FUNCTIONS.iter().map(Function::signature).collect()
}

fn each(call: &Call<'_>, of: impl Fn(f64) -> f64 + Copy + Sync) -> Vec<f64> {
    map(
        0,
        [call.series[0]],
        #[inline(always)]
        move |[x]| of(x),
    )
}

/// Comparisons and `1 ^ x` would otherwise turn a missing value into a number.
fn paired(call: &Call<'_>, of: impl Fn(f64, f64) -> f64 + Copy + Sync) -> Vec<f64> {
    let columns = [call.series[0], call.series[1]];
    map(0, columns, move |[x, y]| if x.is_nan() | y.is_nan() { f64::NAN } else { of(x, y) })
}

fn versus_earlier(call: &Call<'_>, of: impl Fn(f64, f64) -> f64 + Copy + Sync) -> Vec<f64> {
    let x = call.series[0];
    let back = (call.constants[0] as usize).min(x.len());
    map(
        back,
        [&x[back..], x],
        #[inline(always)]
        move |[now, then]| of(now, then),
    )
}

fn growth(now: f64, then: f64) -> f64 {
    if (now > 0.0) & (then > 0.0) { now / then } else { f64::NAN }
}

fn clip(call: &Call<'_>) -> Vec<f64> {
    let columns = [call.series[0], call.series[1], call.series[2]];
    map(0, columns, |[x, low, high]| if low <= high { x.clamp(low, high) } else { f64::NAN })
}

fn compound(call: &Call<'_>) -> Vec<f64> {
    if call.constants[0] == 1.0 {
        return call.series[0].to_vec();
    }
    let mut growth = rolling::product(&each(call, |r| 1.0 + r), span(call.constants[0]));
    growth.iter_mut().for_each(|growth| *growth -= 1.0);
    growth
}

fn rebase(call: &Call<'_>) -> Vec<f64> {
    let first = call.series[0].iter().copied().find(|x| !x.is_nan()).unwrap_or(f64::NAN);
    let base = if first < 0.0 { first } else { 0.0 };
    each(call, move |x| 100.0 * (x - base) / first.abs())
}

fn in_season(call: &Call<'_>) -> Vec<f64> {
    let (period, season) = (call.constants[0] as usize, call.constants[1] as usize);
    let mut dummy = vec![0.0; call.rows.len()];
    if season <= period {
        let first = (season - 1 + period - call.rows.start % period) % period;
        dummy.iter_mut().skip(first).step_by(period).for_each(|it| *it = 1.0);
    }
    dummy
}

fn tail_ratio(graph: &mut Graph, x: &[NodeId], constants: &[f64]) -> NodeId {
    let (rows, level) = (constants[0], constants[1]);
    let upper = graph.apply("quantile", x, &[rows, level]);
    let lower = graph.apply("quantile", x, &[rows, 1.0 - level]);
    let depth = graph.apply("abs", &[lower], &[]);
    graph.apply("/", &[upper, depth], &[])
}

fn moments(graph: &mut Graph, texts: &[&str], x: &[NodeId], rows: &[f64]) -> Vec<(String, NodeId)> {
    let arguments = texts.join(", ");
    let plain = ["mean", "std", "skew", "kurt"]
        .map(|name| (format!("{name}({arguments})"), graph.apply(name, x, rows)));
    let tails = [0.95, 0.75].map(|level| {
        (format!("tail_ratio({arguments}, {level})"), tail_ratio(graph, x, &[rows[0], level]))
    });
    plain.into_iter().chain(tails).collect()
}

fn lags(graph: &mut Graph, texts: &[&str], x: &[NodeId], count: &[f64]) -> Vec<(String, NodeId)> {
    let lagged = (1..count[0] as usize)
        .map(|back| (format!("lag({}, {back})", texts[0]), graph.apply("lag", x, &[back as f64])));
    std::iter::once((texts[0].into(), x[0])).chain(lagged).collect()
}

fn seasons(graph: &mut Graph, _: &[&str], _: &[NodeId], period: &[f64]) -> Vec<(String, NodeId)> {
    let period = period[0];
    let dummy = |k| {
        (format!("in_season({period}, {k})"), graph.apply("in_season", &[], &[period, k as f64]))
    };
    (2..=period as usize).map(dummy).collect()
}
