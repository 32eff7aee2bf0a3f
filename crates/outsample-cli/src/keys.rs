//! A flag for every key of the study file, made from the engine's own table of keys.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use outsample::{Key, Result, Shape, Study, Value, parse_value, section_keys};

/// The dotted keys that were given as flags, and their values. With `READING`, only the keys that
/// say how to read a file are offered.
#[derive(Default)]
pub(crate) struct KeyFlags<const READING: bool = false>(Vec<(String, Value)>);

impl<const READING: bool> KeyFlags<READING> {
    fn keys() -> impl Iterator<Item = (&'static str, Key)> {
        section_keys().into_iter().filter(|(section, key)| {
            !READING
                || (*section == "data"
                    && !["path", "columns", "known_after", "dated"].contains(&key.name))
        })
    }

    pub(crate) fn apply(&self, study: &mut Study) -> Result<()> {
        self.0.iter().try_for_each(|(key, value)| study.set_value(key, value.clone()))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| key.as_str())
    }

    pub(crate) fn data(&self) -> Option<&str> {
        self.0.iter().find(|(key, _)| key == "data.path")?.1.as_str()
    }
}

fn flag(key: Key) -> Arg {
    let long = match key.name {
        "path" => "data".into(),
        "features" => "feature".into(),
        name => name.replace('_', "-"),
    };
    let help = match key.default {
        Some(default) => format!("{} [default: {default}]", key.about),
        None => key.about.into(),
    };
    let alias = (long != key.name).then_some(key.name);
    let flag = Arg::new(key.name).long(long).aliases(alias).help(help).help_heading("Study keys");
    let flag = flag.value_name("VALUE").allow_hyphen_values(true);
    match key.shape {
        Shape::Texts => flag.action(ArgAction::Append),
        Shape::Numbers => flag.action(ArgAction::Append).value_delimiter(','),
        Shape::Flag => {
            flag.allow_hyphen_values(false).num_args(0..=1).default_missing_value("true")
        }
        _ => flag,
    }
}

impl<const READING: bool> Args for KeyFlags<READING> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::keys().map(|(_, key)| flag(key)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const READING: bool> FromArgMatches for KeyFlags<READING> {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let given = Self::keys().filter_map(|(section, key)| {
            let mut typed = matches.get_many::<String>(key.name)?.map(String::as_str);
            let value = match key.shape {
                Shape::Texts => typed.collect::<Vec<_>>().into(),
                Shape::Numbers => typed
                    .map(|it| parse_value(it.trim_matches(['[', ']'])))
                    .collect::<Vec<_>>()
                    .into(),
                Shape::Text => typed.next()?.into(),
                _ => parse_value(typed.next()?),
            };
            Some((format!("{section}.{}", key.name).trim_start_matches('.').into(), value))
        });
        Ok(KeyFlags(given.collect()))
    }

    fn update_from_arg_matches(
        &mut self,
        matches: &ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
