//! The `[calendar]` section.

use std::ops::Range;

use crate::study::Section;
use crate::timeline::RESAMPLING;
use crate::{Period, Result, Stamp};

#[derive(Clone)]
pub(crate) struct Calendar {
    from: Option<Stamp>,
    to: Option<Stamp>,
    pub(crate) resample: Option<Period>,
}

impl Calendar {
    pub(super) fn read(section: &Section<'_>) -> Result<Self> {
        let from = section.optional("from", |from| from.date())?;
        let to = section.optional("to", |to| {
            let date = to.date()?;
            let last = if date.is_midnight() { date.day_end() } else { date };
            match from {
                Some(from) if from > last => {
                    Err(to.error(format!("`to` lies before `from`, {from}")).mend("swap them"))
                }
                _ => Ok(last),
            }
        })?;
        let resample = section.optional("resample", |period| period.choice(&RESAMPLING))?;
        Ok(Calendar { from, to, resample })
    }

    pub(crate) fn is_bounded(&self) -> bool {
        self.from.is_some() || self.to.is_some()
    }

    /// The rows from `from` to `to`.
    pub(crate) fn rows(&self, dates: &[Stamp]) -> Range<usize> {
        let start = self.from.map_or(0, |from| dates.partition_point(|&date| date < from));
        start..self.to.map_or(dates.len(), |to| dates.partition_point(|&date| date <= to))
    }
}
