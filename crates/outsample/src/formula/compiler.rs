//! Parses formulas straight into the graph, checking names and arguments on the way.

use std::collections::HashMap;
use std::ops::Range;

use super::functions::{Compute, FUNCTIONS, Function, Kind, Parameter, function};
use super::graph::{ALL, Graph, NodeId};
use super::lexer::{Lexer, Token};
use super::scope::{Meaning, Scope};
use super::target::{TARGETS, Target, TargetFunction};
use crate::study::Setting;
use crate::{Error, Result};

/// Brackets, calls and named series within each other. The parser recurses once for each.
const MAX_DEPTH: usize = 200;
/// The most features that one group may stand for, and the most steps in a range.
const MAX_EXPANSION: usize = 1000;
const MAX_ROWS: f64 = 1e9;

/// Where a feature's values come from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FeatureValues {
    Formula(NodeId),
    FreshNoise,
}

#[derive(Clone)]
pub(crate) struct Feature {
    pub(crate) name: String,
    pub(crate) values: FeatureValues,
}

enum Value {
    Series(NodeId),
    /// The word `all`.
    All,
    Steps(NodeId, NodeId),
    Features(Vec<Feature>),
    Target(Box<Target>),
}

struct Parsed {
    value: Value,
    span: Range<usize>,
}

pub(crate) struct Compiler<'a> {
    pub(crate) graph: Graph,
    scope: Scope<'a>,
    /// The node of each name met so far; none while its own formula is being compiled.
    named: HashMap<usize, Option<NodeId>>,
    depth: usize,
    /// What `forecast` stands for, while a weight is compiled.
    forecast: Option<NodeId>,
}

impl<'a> Compiler<'a> {
    pub(crate) fn new(scope: Scope<'a>) -> Self {
        Compiler { graph: Graph::default(), scope, named: HashMap::new(), depth: 0, forecast: None }
    }

    /// Checks every parameter and named series, used or not.
    pub(crate) fn check_definitions(&mut self) -> Result<()> {
        for entry in 0..self.scope.entries.len() {
            if !matches!(self.scope.entries[entry].1, Meaning::Column(_)) {
                self.entry(entry)?;
            }
        }
        Ok(())
    }

    pub(crate) fn series(&mut self, setting: &Setting<'_>) -> Result<NodeId> {
        match setting.as_number() {
            Some(number) => Ok(self.graph.constant(number)),
            None => self.whole(setting, |lexer, parsed| series(lexer, &parsed)),
        }
    }

    /// A strategy's weight, and the node that stands for `forecast` in it: a column of no file.
    pub(crate) fn weight(&mut self, setting: &Setting<'_>) -> Result<(NodeId, NodeId)> {
        let forecast = self.graph.column(usize::MAX);
        self.forecast = Some(forecast);
        let weight = self.series(setting);
        self.forecast = None;
        Ok((weight?, forecast))
    }

    /// The feature, or the several, that a formula stands for.
    pub(crate) fn features(&mut self, setting: &Setting<'_>) -> Result<Vec<Feature>> {
        self.whole(setting, |lexer, parsed| match parsed.value {
            Value::Features(features) => Ok(features),
            _ => {
                let values = FeatureValues::Formula(series(lexer, &parsed)?);
                Ok(vec![Feature { name: lexer.text.trim().into(), values }])
            }
        })
    }

    pub(crate) fn target(&mut self, setting: &Setting<'_>) -> Result<Target> {
        self.whole(setting, |lexer, parsed| match parsed.value {
            Value::Target(target) => Ok(*target),
            _ => Err(lexer.error(parsed.span, "the target must be one future… formula").mend(
                "use future_return(price, h), future_log_return(price, h), \
                 future_compound(returns, h), future_sum(returns, h) or future(x, h)",
            )),
        })
    }

    /// The node of a bare name, which needs no backticks.
    pub(crate) fn name(&mut self, name: &str) -> Result<NodeId> {
        self.entry(self.scope.find(name.trim_matches('`'))?)
    }

    fn as_forecast(&self, name: &str) -> Option<NodeId> {
        self.forecast.filter(|_| name.eq_ignore_ascii_case("forecast"))
    }

    fn whole<T>(
        &mut self,
        setting: &Setting<'_>,
        finish: impl FnOnce(&Lexer<'_>, Parsed) -> Result<T>,
    ) -> Result<T> {
        let text = setting.text()?;
        let compile = || {
            // A formula that is exactly one header, such as `Mkt-RF`, needs no backticks.
            if self.scope.has_exactly(text) && self.as_forecast(text).is_none() {
                let parsed = Parsed { value: Value::Series(self.name(text)?), span: 0..text.len() };
                return finish(&Lexer::finished(text), parsed);
            }
            let lexer = &mut Lexer::new(text)?;
            let parsed = self.expression(lexer, 0)?;
            if lexer.token != Token::End {
                return Err(unexpected(lexer, "an operator or the end of the formula"));
            }
            finish(lexer, parsed)
        };
        compile().map_err(|error| setting.locate(error))
    }

    fn entry(&mut self, entry: usize) -> Result<NodeId> {
        let (name, meaning) = self.scope.entries[entry].clone();
        match self.named.get(&entry) {
            Some(Some(node)) => return Ok(*node),
            Some(None) => {
                return Err(Error::study(format!("`{name}` is defined in terms of itself")).mend(
                    "a name may use only columns and other names that do not lead back to it",
                ));
            }
            None => self.named.insert(entry, None),
        };
        let node = self.deeper(|this| match meaning {
            Meaning::Column(column) => Ok(this.graph.column(column?)),
            Meaning::Series(setting) => this.series(&setting),
            Meaning::Parameter(setting) => match (setting.as_number(), setting.text()) {
                (Some(number), _) => Ok(this.graph.constant(number)),
                (None, Ok(name)) => this.name(name).map_err(|error| setting.locate(error)),
                _ => Err(setting.expected("a number or the name of a column")),
            },
        })?;
        self.named.insert(entry, Some(node));
        Ok(node)
    }

    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(Error::study(format!("the formula is nested more than {MAX_DEPTH} deep"))
                .mend("remove brackets or calls that it does not need"));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Precedence climbing: takes operators that bind at least as tightly as `weakest`.
    fn expression(&mut self, lexer: &mut Lexer<'_>, weakest: u8) -> Result<Parsed> {
        self.deeper(|this| {
            let start = lexer.span.start;
            let mut left = Parsed { value: this.operand(lexer)?, span: start..lexer.previous_end };
            let mut compared = false;
            while let Some((name, strength)) = operator(lexer.token).filter(|op| op.1 >= weakest) {
                if strength == COMPARISON && std::mem::replace(&mut compared, true) {
                    return Err(lexer
                        .error(lexer.span.clone(), "comparisons cannot be chained")
                        .mend("multiply them instead: (a < x) * (x < b)"));
                }
                lexer.advance()?;
                // Powers group to the right.
                let right = this.expression(lexer, strength + u8::from(name != "^"))?;
                let operands = [series(lexer, &left)?, series(lexer, &right)?];
                let value = match name {
                    ".." => Value::Steps(operands[0], operands[1]),
                    _ => Value::Series(this.graph.apply(name, &operands, &[])),
                };
                left = Parsed { value, span: start..lexer.previous_end };
            }
            Ok(left)
        })
    }

    fn operand(&mut self, lexer: &mut Lexer<'_>) -> Result<Value> {
        let (token, span) = (lexer.token, lexer.span.clone());
        if matches!(token, Token::End | Token::Sign(_))
            && !matches!(token, Token::Sign("(" | "-" | "+"))
        {
            return Err(unexpected(lexer, "a number, a name or a function"));
        }
        lexer.advance()?;
        match token {
            Token::Number(number) => Ok(Value::Series(self.graph.constant(number))),
            Token::Name(name) if lexer.take("(")? => self.call(lexer, name, span),
            Token::Name("all") if !self.scope.has_exactly("all") => Ok(Value::All),
            Token::Name(name) if let Some(node) = self.as_forecast(name) => Ok(Value::Series(node)),
            Token::Name(name) | Token::Quoted(name) => {
                let quote = |error: Error| error.quote(lexer.text, span.clone());
                let mend = |error: Error| match self.scope.longest_start(&lexer.text[span.start..])
                {
                    Some(whole) => error
                        .mend(format!("a name with spaces or signs needs backticks: `{whole}`")),
                    None => error,
                };
                let entry = self.scope.find(name).map_err(mend).map_err(quote)?;
                self.entry(entry).map(Value::Series)
            }
            Token::Sign("(") => {
                let inner = self.expression(lexer, 0)?;
                if lexer.take(")")? { Ok(inner.value) } else { Err(unexpected(lexer, "`)`")) }
            }
            _ => {
                let inner = self.expression(lexer, POWER)?;
                let factor =
                    self.graph.constant(if token == Token::Sign("-") { -1.0 } else { 1.0 });
                Ok(Value::Series(self.graph.apply("*", &[factor, series(lexer, &inner)?], &[])))
            }
        }
    }

    fn call(&mut self, lexer: &mut Lexer<'_>, name: &str, span: Range<usize>) -> Result<Value> {
        let target = TARGETS.iter().find(|target| target.name.eq_ignore_ascii_case(name));
        let function = function(name);
        if target.is_none() && function.is_none() {
            let known = FUNCTIONS.iter().map(|f| f.name).chain(TARGETS.iter().map(|t| t.name));
            let error = lexer.error(span, format!("there is no function `{name}`"));
            return Err(error.suggest(spreadsheet_synonym(name), known));
        }
        let mut arguments = Vec::new();
        while !lexer.take(")")? {
            if !arguments.is_empty() && !lexer.take(",")? {
                return Err(unexpected(lexer, "`,` or `)`"));
            }
            let parameter = function.and_then(|function| function.parameters.get(arguments.len()));
            lexer.take_label(parameter.map_or("h", |parameter| parameter.name))?;
            arguments.push(self.expression(lexer, 0)?);
        }
        let span = span.start..lexer.previous_end;
        match (function, target) {
            (Some(function), _) => self.apply(lexer, function, &arguments, span),
            (_, target) => self.build_target(lexer, target.expect("checked"), &arguments, span),
        }
    }

    fn apply(
        &mut self,
        lexer: &Lexer<'_>,
        function: &'static Function,
        arguments: &[Parsed],
        span: Range<usize>,
    ) -> Result<Value> {
        let required = function.parameters.iter().filter(|it| it.default.is_none()).count();
        if !(required..=function.parameters.len()).contains(&arguments.len()) {
            let amount = if arguments.len() < required { "few" } else { "many" };
            return Err(lexer
                .error(span, format!("too {amount} arguments for `{}`", function.name))
                .mend(format!("write {}", function.signature())));
        }
        let (mut inputs, mut constants) = (Vec::new(), Vec::new());
        for (at, parameter) in function.parameters.iter().enumerate() {
            match (arguments.get(at), parameter.kind) {
                (None, _) => constants.extend(parameter.default),
                (Some(argument), Kind::Series) => inputs.push(series(lexer, argument)?),
                (Some(it), _) => {
                    constants.push(self.constant(lexer, it, function.name, parameter)?)
                }
            }
        }
        Ok(match function.compute {
            Compute::Group(_)
                if function.name != "moments" && constants[0] > MAX_EXPANSION as f64 =>
            {
                let cause = format!("a group may stand for at most {MAX_EXPANSION} features");
                return Err(lexer.error(span, cause).mend("use a smaller count"));
            }
            Compute::Group(expand) => {
                let texts: Vec<&str> =
                    arguments.iter().map(|it| &lexer.text[it.span.clone()]).collect();
                let feature = |(name, node)| Feature { name, values: FeatureValues::Formula(node) };
                let features = expand(&mut self.graph, &texts, &inputs, &constants);
                Value::Features(features.into_iter().map(feature).collect())
            }
            Compute::Fresh => Value::Features(vec![Feature {
                name: function.signature(),
                values: FeatureValues::FreshNoise,
            }]),
            _ => Value::Series(self.graph.call(function, &inputs, &constants)),
        })
    }

    fn constant(
        &self,
        lexer: &Lexer<'_>,
        argument: &Parsed,
        function: &str,
        parameter: &Parameter,
    ) -> Result<f64> {
        let number = match (&argument.value, parameter.kind) {
            (Value::All, Kind::Window(_)) => return Ok(ALL),
            (Value::Series(node), _) => self.graph.as_constant(*node).unwrap_or(f64::NAN),
            _ => f64::NAN,
        };
        let whole_from =
            |least| number.fract() == 0.0 && (least as f64..=MAX_ROWS).contains(&number);
        let (fits, wanted) = match parameter.kind {
            Kind::Count(least) => (whole_from(least), format!("a whole number from {least}")),
            Kind::Window(least) => {
                (whole_from(least), format!("a whole number from {least}, or all"))
            }
            Kind::Share => ((0.0..=1.0).contains(&number), "a number from 0 to 1".into()),
            Kind::FromOne | Kind::Series => (number >= 1.0, "a number from 1".into()),
        };
        if fits {
            return Ok(number);
        }
        let (name, span) = (parameter.name, argument.span.clone());
        Err(if number < 0.0 && name == "n" {
            lexer
                .error(span, format!("a negative `n` in `{function}` would look into the future"))
                .mend(format!("count rows back with {wanted}; only the target looks forward"))
        } else {
            let limit = if number > MAX_ROWS { " to 1,000,000,000" } else { "" };
            lexer.error(span, format!("`{name}` in `{function}` must be {wanted}{limit}"))
        })
    }

    fn build_target(
        &mut self,
        lexer: &Lexer<'_>,
        target: &TargetFunction,
        arguments: &[Parsed],
        span: Range<usize>,
    ) -> Result<Value> {
        let name = target.name;
        let [subject, horizon] = arguments else {
            return Err(lexer
                .error(span, format!("`{name}` takes a series and a horizon"))
                .mend(format!("write {name}(x, h), where h counts rows ahead")));
        };
        let bound = |value| {
            let parameter = Parameter { name: "h", kind: Kind::Count(1), default: None };
            let bound = Parsed { value, span: horizon.span.clone() };
            self.constant(lexer, &bound, name, &parameter).map(|rows| rows as usize)
        };
        let (first, last) = match horizon.value {
            Value::Steps(first, last) => (first, last),
            _ => series(lexer, horizon).map(|only| (only, only))?,
        };
        let (first, last) = (bound(Value::Series(first))?, bound(Value::Series(last))?);
        if last < first || last - first >= MAX_EXPANSION {
            let cause = format!("a range must rise, as 1..4, by fewer than {MAX_EXPANSION} steps");
            return Err(lexer.error(horizon.span.clone(), cause));
        }
        let subject = (series(lexer, subject)?, &lexer.text[subject.span.clone()]);
        Ok(Value::Target(Box::new(target.build(&mut self.graph, subject, first..=last))))
    }
}

const COMPARISON: u8 = 2;
const POWER: u8 = 5;

/// An operator's name in the function table, and how tightly it binds.
fn operator(token: Token<'_>) -> Option<(&'static str, u8)> {
    let Token::Sign(sign) = token else { return None };
    match sign {
        ".." => Some((sign, 1)),
        "<" | ">" | "<=" | ">=" | "==" | "!=" => Some((sign, COMPARISON)),
        "=" => Some(("==", COMPARISON)),
        "<>" => Some(("!=", COMPARISON)),
        "+" | "-" => Some((sign, 3)),
        "*" | "/" => Some((sign, 4)),
        "^" | "**" => Some(("^", POWER)),
        _ => None,
    }
}

/// What Excel and pandas users type for our functions, so that the suggestion finds them.
fn spreadsheet_synonym(name: &str) -> &str {
    match name.to_lowercase().as_str() {
        "average" | "avg" | "sma" => "mean",
        "ln" => "log",
        "shift" => "lag",
        "pct_change" => "returns",
        "percentile" | "median" => "quantile",
        "ema" => "ewm",
        _ => name,
    }
}

/// The node of a value that has to be a single series.
fn series(lexer: &Lexer<'_>, parsed: &Parsed) -> Result<NodeId> {
    let (cause, mend) = match parsed.value {
        Value::Series(node) => return Ok(node),
        Value::All => ("`all` can only be a window", "use it as in mean(x, all)"),
        Value::Steps(..) => ("a range can only be a horizon", "use it as in future(x, 1..4)"),
        Value::Features(_) => (
            "this can only be a whole feature, not part of a formula or a named series",
            "list it by itself in a model's `features`",
        ),
        Value::Target(_) => (
            "this looks into the future, which only the whole target may do",
            "features look back: use returns(p, n) or lag(x, n)",
        ),
    };
    Err(lexer.error(parsed.span.clone(), cause).mend(mend))
}

fn unexpected(lexer: &Lexer<'_>, wanted: &str) -> Error {
    let found = match lexer.token {
        Token::End => "the formula ends".into(),
        _ => format!("found `{}`", &lexer.text[lexer.span.clone()]),
    };
    let error = lexer.error(lexer.span.clone(), format!("expected {wanted}, but {found}"));
    match lexer.token {
        Token::Name(_) => error.mend("write * to multiply, and put names with spaces in backticks"),
        _ => error,
    }
}
