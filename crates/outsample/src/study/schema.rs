//! The study file as a JSON Schema, for editors.

use toml::{Table, Value, toml};

use super::keys::{BACKTEST, CALENDAR, DATA, MODEL, RANGE, SCORE, STRATEGY, SWEEP, TOP};
use super::{Key, Shape};
use crate::model::KINDS;

/// A JSON Schema of the study file. It knows every key and its shape, and leaves values and formulas
/// to [`Plan::new`](crate::Plan::new).
pub fn study_schema() -> Table {
    let mut schema = toml! {
        "$schema" = "http://json-schema.org/draft-07/schema#"
        title = "An outsample study"
        required = ["target", "data"]
    };
    schema.extend(object(TOP));
    schema
}

fn object<'a>(keys: impl IntoIterator<Item = &'a Key>) -> Table {
    let properties: Table =
        keys.into_iter().map(|key| (key.name.into(), property(key).into())).collect();
    toml! { type = "object" additionalProperties = false properties = (properties) }
}

fn property(key: &Key) -> Table {
    let either = |a: Table, b: Table| toml! { anyOf = [(a), (b)] };
    let one_or_list = |item: Table| either(item.clone(), toml! { type = "array" items = (item) });
    let named = |value: Table| toml! { type = "object" additionalProperties = (value) };
    // A number may be given as a parameter's name, and editors take dates for text.
    let (text, value) = (toml! { type = "string" }, toml! { type = ["number", "string"] });
    let mut property = match (key.name, key.shape) {
        ("data", _) => one_or_list(object(DATA)),
        ("model", _) => {
            one_or_list(object(MODEL.iter().chain(KINDS.iter().flat_map(|kind| kind.keys))))
        }
        ("calendar", _) => object(CALENDAR),
        ("backtest", _) => object(BACKTEST),
        ("score", _) => object(SCORE),
        ("strategy", _) => object(STRATEGY),
        ("sweep", _) => object(SWEEP),
        ("values", _) => named(either(object(RANGE), Table::new())),
        ("columns", _) => either(named(text.clone()), text),
        ("kind", _) => toml! { enum = (KINDS.iter().map(|kind| kind.name).collect::<Vec<_>>()) },
        ("sheet", _) | (_, Shape::Value) => value,
        ("missing", _) | (_, Shape::Numbers) => one_or_list(value),
        (_, Shape::Section) => named(value),
        (_, Shape::Text) => text,
        (_, Shape::Texts) => one_or_list(text),
        (_, Shape::Flag) => toml! { type = "boolean" },
    };
    property.insert("description".into(), Value::from(key.about));
    property.extend(key.default_value().map(|default| ("default".into(), default)));
    property
}
