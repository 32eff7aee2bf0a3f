//! The `[[model]]` sections, and the `[backtest]` settings that they inherit.

use outsample_kernels::Span;

use super::Recursion;
use crate::formula::{Compiler, Feature, FeatureValues, NodeId, Target};
use crate::model::{By, KINDS, Method};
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
    pub(crate) floor: Option<f64>,
    pub(crate) recursion: Option<Recursion>,
    /// Whether its pairs are one step long, whatever the horizon.
    pub(crate) trains_one_step: bool,
    /// Whether another model learns from its errors, and so needs them from the start.
    pub(crate) is_watched: bool,
}

impl Model {
    pub(crate) fn has_intercept(&self) -> bool {
        self.method.linear().is_some_and(|linear| linear.has_intercept())
    }

    /// The names of the coefficients.
    pub(crate) fn terms(&self) -> impl Iterator<Item = &str> {
        let features = self.features.iter().map(|feature| feature.name.as_str());
        self.has_intercept().then_some("intercept").into_iter().chain(features)
    }

    pub(crate) fn formulas(&self) -> impl Iterator<Item = NodeId> {
        self.features.iter().filter_map(|feature| match feature.values {
            FeatureValues::Formula(node) => Some(node),
            FeatureValues::FreshNoise => None,
        })
    }

    pub(crate) fn apply_floor(&self, forecasts: &mut [f64]) {
        if let Some(floor) = self.floor {
            forecasts.iter_mut().filter(|forecast| **forecast < floor).for_each(|low| *low = floor);
        }
    }

    /// The models that it is built from.
    pub(crate) fn members(&self) -> &[usize] {
        match &self.method {
            Method::Average(average) => &average.members,
            _ => &[],
        }
    }
}

/// What a model's section is read against.
pub(super) struct ModelReader<'a, 'c> {
    pub(super) study: &'a Study,
    pub(super) backtest: &'a Section<'a>,
    pub(super) target: &'a Target,
    pub(super) compiler: &'a mut Compiler<'c>,
}

impl ModelReader<'_, '_> {
    /// Reads every model, and returns each with its section as resolved.
    pub(super) fn read_all(mut self, top: &Section<'_>) -> Result<(Vec<Model>, Vec<toml::Table>)> {
        // Checked here as well, since every model might override them.
        read_span(&self.backtest.get("window"))?;
        self.backtest.optional("min_train", |pairs| pairs.count(1))?;
        let mend = "add [[model]] and, below it, features = [\"returns(PRICE, 20)\"]";
        let list = top.required("model", mend)?;
        let (mut models, mut sections) = (Vec::<Model>::new(), Vec::new());
        for setting in list.items() {
            let (mut model, section) = self.read(&setting)?;
            let taken = |name: &str| models.iter().any(|earlier| earlier.name == name);
            if let Some(name) = section.given("name").filter(|_| taken(&model.name)) {
                let cause = format!("two models are called `{}`", model.name);
                return Err(name.error(cause).mend("give each model a name of its own"));
            }
            while taken(&model.name) {
                model.name = format!("{}_{}", model.name, models.len() + 1);
            }
            models.push(model);
            sections.push(section);
        }
        if models.is_empty() {
            return Err(list.error("the study has no model").mend(mend));
        }
        find_members(&mut models, &sections)?;
        // A baseline fits nothing, so it should never be the model that delays the scoring.
        let fitted = || models.iter().filter(|model| model.method.is_fitted());
        let earliest = fitted().map(|model| model.min_train).min();
        let one_step = fitted().any(|model| model.trains_one_step);
        let resolve = |(model, section): (&mut Model, &Section<'_>)| {
            let mut table = section.resolved();
            table.insert("name".into(), model.name.clone().into());
            if let (Method::Baseline(_), None) = (&model.method, section.given("min_train")) {
                model.min_train = earliest.unwrap_or(model.min_train);
                model.trains_one_step |= one_step;
            }
            if !matches!(model.method, Method::Average(_) | Method::Column(_)) {
                table.insert("min_train".into(), (model.min_train as i64).into());
            }
            table
        };
        let resolved = models.iter_mut().zip(&sections).map(resolve).collect();
        Ok((models, resolved))
    }

    fn read<'s>(&mut self, setting: &Setting<'s>) -> Result<(Model, Section<'s>)> {
        let section = setting.open()?;
        let learners = self.study.learners().iter().map(|(name, _)| name.as_str());
        let kinds: Vec<(&str, usize)> =
            KINDS.iter().map(|kind| kind.name).chain(learners).zip(0..).collect();
        let kind = section.optional("kind", |kind| kind.choice(&kinds))?.unwrap_or(0);
        let section =
            section.allow(&[MODEL, KINDS.get(kind).map_or(&[], |kind| kind.keys)].concat())?;

        let mut features = Vec::new();
        for formula in section.list("features") {
            features.extend(self.compiler.features(&formula)?);
            if features.len() > MAX_FEATURES {
                let cause = format!("a model may have at most {MAX_FEATURES} features");
                return Err(formula.error(cause).mend("split them over several models"));
            }
        }
        let method = match KINDS.get(kind) {
            Some(kind) => (kind.read)(&section, &features, self.compiler)?,
            None => Method::Learner(self.study.learners()[kind - KINDS.len()].1.clone()),
        };
        let kind = kinds[kind].0;
        self.check_keys(&section, kind, &method)?;

        let recursive = section.get("recursive");
        let recursion = (recursive.flag()?)
            .then(|| Recursion::read(&recursive, &features, self.target, &self.compiler.graph))
            .transpose()?;
        let window = section.given("window").unwrap_or_else(|| self.backtest.get("window"));
        let mut model = Model {
            name: section.optional("name", |name| Ok(name.text()?.into()))?.unwrap_or(kind.into()),
            kind: kind.into(),
            purge: section.get("purge").flag()?,
            floor: section.optional("floor", |floor| floor.number(.., "a number"))?,
            span: read_span(&window)?,
            trains_one_step: recursion.is_some(),
            // Feeding a baseline its own forecasts gives what it forecasts anyway.
            recursion: recursion.filter(|_| method.is_fitted()),
            method,
            features,
            min_train: 0,
            is_watched: false,
        };
        model.min_train = self.min_train(&model, &section, &window)?;
        Ok((model, section))
    }

    /// Refuses the keys of every model that mean nothing to this one.
    fn check_keys(&self, section: &Section<'_>, kind: &str, method: &Method) -> Result<()> {
        let (what, unused): (&str, &[&str]) = match method {
            Method::Baseline(_) => ("is a baseline", &["features", "window", "purge"]),
            Method::Average(_) => (
                "combines other models",
                &["features", "window", "min_train", "purge", "recursive"],
            ),
            Method::Column(_) if self.target.steps.len() > 1 => {
                return Err(section
                    .error("one column cannot hold the forecasts for several steps")
                    .mend("give the target a single horizon"));
            }
            Method::Column(_) => ("fits nothing", &["window", "min_train", "purge", "recursive"]),
            _ if section.given("features").is_some() => return Ok(()),
            _ => {
                return Err(section
                    .error(format!("a model of kind `{kind}` needs `features`"))
                    .mend("add features = [\"returns(PRICE, 20)\"], or pass --feature"));
            }
        };
        let is_default =
            |it: &Setting<'_>| it.flag().is_ok_and(|flag| flag == (it.key() == "purge"));
        match unused.iter().filter_map(|key| section.given(key)).find(|it| !is_default(it)) {
            None => Ok(()),
            Some(it) => Err(it
                .error(format!("`{kind}` {what}, which takes no `{}`", it.key()))
                .mend("remove it")),
        }
    }

    fn min_train(
        &self,
        model: &Model,
        section: &Section<'_>,
        window: &Setting<'_>,
    ) -> Result<usize> {
        let coefficients = model.terms().count();
        let needed = model.method.linear().map_or(1, |linear| linear.least_pairs(coefficients));
        let enough = |setting: &Setting<'_>, pairs: usize| match pairs >= needed {
            true => Ok(pairs),
            false => Err(setting
                .error(format!(
                    "{pairs} pairs cannot fit the {coefficients} coefficients of `{}`",
                    model.name
                ))
                .mend(format!("raise `{}` to {needed} or, better, far more", setting.key()))),
        };
        let default = match model.span {
            Span::Rolling(pairs) => enough(window, pairs)?,
            Span::Expanding if self.backtest.given("holdout").is_some() => coefficients + 2,
            Span::Expanding => (5 * coefficients).max(20),
        };
        let given = section.given("min_train").or(self.backtest.given("min_train"));
        given.map_or(Ok(default), |pairs| enough(&pairs, pairs.count(1)?))
    }
}

/// Looks up the names in each average's `of`.
fn find_members(models: &mut [Model], sections: &[Section<'_>]) -> Result<()> {
    for (at, section) in sections.iter().enumerate() {
        let Some(of) = section.given("of") else { continue };
        let names: Vec<(&str, usize)> = models.iter().map(|it| it.name.as_str()).zip(0..).collect();
        let find = |name: &Setting<'_>| match name.choice(&names)? {
            member if member >= at && matches!(models[member].method, Method::Average(_)) => {
                Err(name
                    .error("an average can include only those averages that stand above it")
                    .mend("remove this name, or move that model up"))
            }
            member => Ok(member),
        };
        let members = of.items().iter().map(find).collect::<Result<Vec<_>>>()?;
        if members.is_empty() {
            return Err(of.error("`of` names no model").mend("list the models to average"));
        }
        if let Method::Average(average) = &mut models[at].method {
            average.members = members;
        }
    }
    for at in (0..models.len()).rev() {
        let watches = matches!(&models[at].method, Method::Average(it) if it.by == By::PastError);
        if watches || models[at].is_watched {
            models[at].members().to_vec().into_iter().for_each(|it| models[it].is_watched = true);
        }
    }
    Ok(())
}

fn read_span(window: &Setting<'_>) -> Result<Span> {
    match window.as_number() {
        Some(_) => Ok(Span::Rolling(window.count(1)?)),
        None => window.choice(&[("expanding", Span::Expanding)]).map_err(|_| {
            window.expected("a number of pairs or \"expanding\"").mend("for example, window = 100")
        }),
    }
}
