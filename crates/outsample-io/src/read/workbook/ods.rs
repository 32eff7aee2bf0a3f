//! OpenDocument spreadsheets.
//!
//! The workbook library lays each of these sheets out in full, at a cost of gigabytes for one stray
//! cell, so their XML is read here.

use std::collections::HashSet;
use std::io::{BufReader, Cursor};
use std::mem;
use std::ops::Range;

use bytes::Bytes;
use jiff::SignedDuration;
use outsample::Result;
use quick_xml::XmlVersion;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};

use super::{Book, Sheet};
use crate::read::date::{self, Form};
use crate::read::grid::Filled;
use crate::read::input::{damaged, guarded};
use crate::read::number;
use crate::read::stored::Stored;

#[derive(Default)]
struct Ods {
    sheets: Vec<(Sheet, Filled)>,
    counts_from_1904: bool,
}

impl Book for Ods {
    fn sheets(&self) -> Vec<Sheet> {
        self.sheets.iter().map(|(sheet, _)| Sheet { name: sheet.name.clone(), ..*sheet }).collect()
    }

    fn cells(&mut self, name: &str) -> Result<Filled> {
        let found = self.sheets.iter_mut().find(|(sheet, _)| sheet.name == name);
        Ok(found.map(|(_, cells)| mem::take(cells)).unwrap_or_default())
    }

    fn counts_from_1904(&self) -> bool {
        self.counts_from_1904
    }
}

pub(super) fn open(bytes: Bytes) -> Result<Box<dyn Book>> {
    let mut zip = guarded(|| zip::ZipArchive::new(Cursor::new(bytes)))?;
    let content = guarded(|| zip.by_name("content.xml"))?;
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(content));
    xml.config_mut().expand_empty_elements = true;
    let mut parser = Parser::default();
    let (mut buffer, mut skipped) = (Vec::new(), Vec::new());
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer).map_err(damaged)? {
            // Comments and drawings hold text, and even tables, of their own.
            Event::Start(tag) if matches!(tag.local_name().as_ref(), "annotation" | "frame") => {
                xml.read_to_end_into(tag.name(), &mut skipped).map_err(damaged)?;
            }
            Event::Start(tag) => parser.start(&tag)?,
            Event::End(tag) => parser.end(tag.local_name().as_ref())?,
            Event::Text(text) => parser.text.push_str(&text.xml10_content()),
            Event::GeneralRef(entity) => match resolve_xml_entity(entity.as_ref()) {
                Some(text) => parser.text.push_str(text),
                None => parser.text.extend(entity.resolve_char_ref().map_err(damaged)?),
            },
            Event::Eof => return Ok(Box::new(parser.book)),
            _ => {}
        }
    }
}

#[derive(Default)]
struct Parser {
    book: Ods,
    style: String,
    hidden_styles: HashSet<String>,
    sheet: Option<Sheet>,
    filled: Filled,
    merged: Vec<(Range<u32>, u32)>,
    /// The cells that the current element stands for, since it may repeat.
    lines: Range<u32>,
    columns: Range<u32>,
    /// The current cell's value, unless its text is.
    value: Option<Stored>,
    text: String,
}

impl Parser {
    fn start(&mut self, tag: &BytesStart) -> Result<()> {
        let text = |name| attribute(tag, name).unwrap_or_default();
        match tag.local_name().as_ref() {
            "style" => self.style = text("name"),
            "table-properties" if text("display") == "false" => {
                self.hidden_styles.insert(self.style.clone());
            }
            "null-date" => self.book.counts_from_1904 = text("date-value").starts_with("1904"),
            "table" => {
                let is_hidden = self.hidden_styles.contains(&text("style-name"));
                (self.sheet, self.lines) = (Some(Sheet { name: text("name"), is_hidden }), 1..1);
            }
            "table-row" => {
                self.lines = following(&self.lines, &text("number-rows-repeated"));
                self.columns = 0..0;
            }
            "table-cell" | "covered-table-cell" => self.start_cell(tag)?,
            "p" | "s" | "tab" | "line-break" => self.text.push(' '),
            _ => {}
        }
        Ok(())
    }

    fn start_cell(&mut self, tag: &BytesStart) -> Result<()> {
        let before = self.columns.clone();
        (self.columns, self.value) = (following(&before, ""), None);
        self.text.clear();
        let texts = &mut self.filled.texts;
        let mut is_error = false;
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(damaged)?;
            let text = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(damaged)?;
            match attribute.key.local_name().as_ref() {
                "number-columns-repeated" => self.columns = following(&before, &text),
                "number-rows-spanned" => {
                    let above = self.lines.start..self.lines.start;
                    self.merged.push((following(&above, &text), before.end));
                }
                "value-type" => is_error |= text == "error",
                "value" => self.value = number::plain(text.as_bytes()).map(Stored::Number),
                "date-value" => {
                    let date = date::spelt(&text).filter(|d| d.form == Form::Day && d.year >= 100);
                    self.value = date.map(Stored::Date);
                }
                "time-value" => {
                    let time = text.parse::<SignedDuration>().ok().filter(|t| t.as_hours() < 24);
                    self.value = time.map(|time| texts.time(time.as_micros() as i64));
                }
                "boolean-value" => {
                    self.value = Some(texts.truth(text.eq_ignore_ascii_case("true")))
                }
                "string-value" if !text.is_empty() => self.value = Some(texts.text(&text)),
                _ => {}
            }
        }
        if is_error {
            self.value = Some(texts.text("#N/A"));
        }
        Ok(())
    }

    fn end(&mut self, tag: &str) -> Result<()> {
        match tag {
            "table-cell" | "covered-table-cell" => {
                let value = self.value.unwrap_or_else(|| self.filled.texts.text(&self.text));
                self.filled.fill(self.lines.clone(), self.columns.clone(), value)?;
            }
            "table" => {
                self.filled.fill_merged(mem::take(&mut self.merged))?;
                let filled = self.filled.take();
                self.book.sheets.extend(self.sheet.take().map(|sheet| (sheet, filled)));
            }
            _ => {}
        }
        Ok(())
    }
}

/// The `count` places after `before`, or the one where no count is given.
fn following(before: &Range<u32>, count: &str) -> Range<u32> {
    before.end..before.end.saturating_add(count.parse().unwrap_or(1))
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let found = tag.attributes().flatten().find(|found| found.key.local_name().as_ref() == name)?;
    found.normalized_value(XmlVersion::Implicit1_0).ok().map(String::from)
}
