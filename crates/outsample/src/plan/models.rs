//! The `[[model]]` sections, and the `[backtest]` settings that they inherit.

use outsample_kernels::Span;

use crate::formula::{Compiler, Feature};
use crate::model::{KINDS, Method};
use crate::study::{MODEL, Section, Setting};
use crate::{Result, Study};

/// Each window's cross-products grow with the square of this.
const MAX_FEATURES: usize = 1000;

#[derive(Clone)]
pub(crate) struct Model {
    pub(crate) name: String,
    pub(crate) kind: String,
    pub(crate) method: Method,
    pub(crate) features: Vec<Feature>,
    pub(crate) span: Span,
    pub(crate) min_train: usize,
    pub(crate) purge: bool,
}

impl Model {
    pub(crate) fn has_intercept(&self) -> bool {
        matches!(&self.method, Method::Linear(linear) if linear.has_intercept())
    }

    /// The names of the coefficients.
    pub(crate) fn terms(&self) -> impl Iterator<Item = &str> {
        let features = self.features.iter().map(|feature| feature.name.as_str());
        self.has_intercept().then_some("intercept").into_iter().chain(features)
    }
}

/// Reads every model, and returns each with its section as resolved.
pub(super) fn read_models(
    study: &Study,
    top: &Section<'_>,
    backtest: &Section<'_>,
    compiler: &mut Compiler<'_>,
) -> Result<(Vec<Model>, Vec<toml::Table>)> {
    // Checked here as well, since every model might override them.
    read_span(&backtest.get("window"))?;
    backtest.optional("min_train", |pairs| pairs.count(1))?;
    let mend = "add [[model]] and, below it, features = [\"returns(PRICE, 20)\"]";
    let list = top.required("model", mend)?;
    let (mut models, mut sections) = (Vec::<Model>::new(), Vec::new());
    for setting in list.items() {
        let (mut model, section) = read_model(study, &setting, backtest, compiler)?;
        let taken = |name: &str| models.iter().any(|earlier| earlier.name == name);
        match section.given("name") {
            Some(name) if taken(&model.name) => {
                let cause = format!("two models are called `{}`", model.name);
                return Err(name.error(cause).mend("give each model a name of its own"));
            }
            _ if taken(&model.name) => model.name = format!("{}_{}", model.name, models.len() + 1),
            _ => {}
        }
        models.push(model);
        sections.push(section);
    }
    if models.is_empty() {
        return Err(list.error("the study has no model").mend(mend));
    }
    // A baseline fits nothing, so it should never be the model that delays the scoring.
    let is_baseline = |model: &Model| matches!(model.method, Method::Baseline(_));
    let earliest = models.iter().filter(|it| !is_baseline(it)).map(|it| it.min_train).min();
    let resolve = |(model, section): (&mut Model, &Section<'_>)| {
        if let (true, None, Some(pairs)) =
            (is_baseline(model), section.given("min_train"), earliest)
        {
            model.min_train = pairs;
        }
        let mut table = section.resolved();
        table.insert("name".into(), model.name.clone().into());
        table.insert("min_train".into(), (model.min_train as i64).into());
        table
    };
    let resolved = models.iter_mut().zip(&sections).map(resolve).collect();
    Ok((models, resolved))
}

fn read_model<'a>(
    study: &Study,
    setting: &Setting<'a>,
    backtest: &Section<'_>,
    compiler: &mut Compiler<'_>,
) -> Result<(Model, Section<'a>)> {
    let section = setting.open()?;
    let learners = study.learners().iter().map(|(name, _)| name.as_str());
    let kinds: Vec<(&str, usize)> =
        KINDS.iter().map(|kind| kind.name).chain(learners).zip(0..).collect();
    let kind = section.optional("kind", |kind| kind.choice(&kinds))?.unwrap_or(0);
    let section =
        section.allow(&[MODEL, KINDS.get(kind).map_or(&[], |kind| kind.keys)].concat())?;

    let mut features = Vec::new();
    for formula in section.list("features") {
        features.extend(compiler.features(&formula)?);
        if features.len() > MAX_FEATURES {
            let cause = format!("a model may have at most {MAX_FEATURES} features");
            return Err(formula.error(cause).mend("split them over several models"));
        }
    }
    let method = match KINDS.get(kind) {
        Some(kind) => (kind.read)(&section, &features, compiler)?,
        None => Method::Learner(study.learners()[kind - KINDS.len()].1.clone()),
    };
    let kind = kinds[kind].0;
    if let Method::Baseline(_) = method {
        let leaky = section.given("purge").filter(|purge| purge.flag().is_ok_and(|purge| !purge));
        if let Some(unused) = section.given("features").or(section.given("window")).or(leaky) {
            let cause = format!("`{kind}` is a baseline, which takes no `{}`", unused.key());
            return Err(unused.error(cause).mend("remove it"));
        }
    } else if features.is_empty() && section.given("features").is_none() {
        let mend = "add features = [\"returns(PRICE, 20)\"], or pass --feature";
        return Err(section.error(format!("a model of kind `{kind}` needs `features`")).mend(mend));
    }

    let window = section.given("window").unwrap_or_else(|| backtest.get("window"));
    let min_train = section.given("min_train").or(backtest.given("min_train"));
    let span = read_span(&window)?;
    let mut model = Model {
        name: section.optional("name", |name| Ok(name.text()?.into()))?.unwrap_or(kind.into()),
        kind: kind.into(),
        purge: section.get("purge").flag()?,
        method,
        features,
        span,
        min_train: 0,
    };
    let coefficients = model.terms().count();
    let needed = match &model.method {
        Method::Linear(linear) => linear.least_pairs(coefficients),
        _ => 1,
    };
    let enough = |setting: &Setting<'_>, pairs: usize| match pairs >= needed {
        true => Ok(pairs),
        false => Err(setting
            .error(format!(
                "{pairs} pairs cannot fit the {coefficients} coefficients of `{}`",
                model.name
            ))
            .mend(format!("raise `{}` to {needed} or, better, far more", setting.key()))),
    };
    let default = match span {
        Span::Rolling(pairs) => enough(&window, pairs)?,
        Span::Expanding => (5 * coefficients).max(20),
    };
    model.min_train = min_train.map_or(Ok(default), |pairs| enough(&pairs, pairs.count(1)?))?;
    Ok((model, section))
}

fn read_span(window: &Setting<'_>) -> Result<Span> {
    match window.as_number() {
        Some(_) => Ok(Span::Rolling(window.count(1)?)),
        None => window.choice(&[("expanding", Span::Expanding)]).map_err(|_| {
            window.expected("a number of pairs or \"expanding\"").mend("for example, window = 100")
        }),
    }
}
