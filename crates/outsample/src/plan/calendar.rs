//! The `[calendar]` section.

use std::ops::Range;

use crate::study::Section;
use crate::time::Cutoff;
use crate::timeline::RESAMPLING;
use crate::{Period, Result, Stamp};

#[derive(Clone)]
pub(crate) struct Calendar {
    from: Option<Cutoff>,
    to: Option<Cutoff>,
    pub(crate) resample: Option<Period>,
}

impl Calendar {
    pub(super) fn read(section: &Section<'_>) -> Result<Self> {
        let from = section.optional("from", |from| from.date())?;
        let to = section.optional("to", |to| {
            let mut last = to.date()?;
            if last.written.is_midnight() && last.offset.is_none() {
                last.written = last.written.day_end();
            }
            let instant = |it: Cutoff| it.written.plus_micros(-it.offset.unwrap_or(0));
            match from.filter(|from| from.offset.is_some() == last.offset.is_some()) {
                Some(from) if instant(from) > instant(last) => Err(to
                    .error(format!("`to` lies before `from`, {}", from.written))
                    .mend("swap them")),
                _ => Ok(last),
            }
        })?;
        let resample = section.optional("resample", |period| period.choice(&RESAMPLING))?;
        Ok(Calendar { from, to, resample })
    }

    pub(crate) fn is_bounded(&self) -> bool {
        self.from.is_some() || self.to.is_some()
    }

    /// The rows from `from` to `to`, which `place` spells as the dates are spelt.
    pub(crate) fn rows(&self, dates: &[Stamp], place: impl Fn(Cutoff) -> Stamp) -> Range<usize> {
        let [from, to] = [self.from, self.to].map(|it| it.map(&place));
        let start = from.map_or(0, |from| dates.partition_point(|&date| date < from));
        start..to.map_or(dates.len(), |to| dates.partition_point(|&date| date <= to)).max(start)
    }
}
