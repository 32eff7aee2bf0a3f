//! A file's bytes, and the format that they show, whatever the file's name says.

use std::cell::Cell;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Once;

use bytes::Bytes;
use outsample::{Error, Result};
use zip::ZipArchive;

use super::limits::{MAX_BYTES, MAX_PIPE_BYTES, max_unpacked_bytes, past_limit};
use super::workbook::Kind;

/// A file up to this size is read at once, and a larger text file a block at a time.
const SMALL_BYTES: u64 = 2 << 20;

pub(super) enum Format {
    Text,
    Parquet,
    Workbook(Kind),
}

pub(super) struct Input<'a> {
    path: &'a Path,
    /// What messages call the file.
    pub name: String,
    /// The size of a file on disk, and zero for a pipe.
    pub size: u64,
    start: Bytes,
    is_whole: bool,
}

impl<'a> Input<'a> {
    pub(super) fn open(path: &'a Path) -> Result<(Self, Format)> {
        let name = path.display().to_string();
        let unreadable = |error| cannot_read(&name, &error);
        let file = File::open(path).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        if metadata.len() > MAX_BYTES {
            return Err(past_limit(&format!("{} GB", MAX_BYTES >> 30)).at(name));
        }
        let is_whole = !metadata.is_file() || metadata.len() <= SMALL_BYTES;
        let mut start = Vec::with_capacity(metadata.len().min(SMALL_BYTES) as usize + 1);
        let most = if is_whole { MAX_PIPE_BYTES + 1 } else { 512 };
        if file.take(most).read_to_end(&mut start).map_err(unreadable)? as u64 > MAX_PIPE_BYTES {
            return Err(past_limit(&format!("{} GB from a pipe", MAX_PIPE_BYTES >> 30)).at(name));
        }
        let mut input = Input { path, name, size: metadata.len(), start: start.into(), is_whole };
        let format = if input.start.starts_with(b"PK\x03\x04") {
            input.look_into_zip().map_err(|error| error.at(&input.name))?
        } else {
            input.format().map_err(|error| error.at(&input.name))?
        };
        Ok((input, format))
    }

    fn format(&self) -> Result<Format> {
        let start = self.start.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&self.start);
        let start = start[..start.len().min(512)].trim_ascii_start().to_ascii_lowercase();
        let opens_with = |marks: &[&str]| marks.iter().any(|m| start.starts_with(m.as_bytes()));
        let (cause, mend) = match &self.start[..] {
            [b'P', b'A', b'R', b'1', next, ..] if *next < b' ' && *next != b'\t' => {
                return Ok(Format::Parquet);
            }
            [0xd0, 0xcf, 0x11, 0xe0, ..] => return Ok(Format::Workbook(Kind::Xls)),
            [0x1f, 0x8b, ..] => ("the file is compressed with gzip", "unpack it first"),
            _ if opens_with(&["<!doctype", "<html", "<table", "<?xml"]) => (
                "the file is a web page or XML, whatever its name says",
                "open it in a spreadsheet and save it as xlsx or CSV; if a download failed, repeat it",
            ),
            _ if opens_with(&["{\"", "{\n", "{\r", "[{"]) => (
                "the file is JSON, whatever its name says",
                "download it as CSV; if you did, the file may hold the server's reason for refusing",
            ),
            _ => return Ok(Format::Text),
        };
        Err(Error::input(cause).mend(mend))
    }

    /// A zip file is a workbook, or else stands for the one file in it.
    fn look_into_zip(&mut self) -> Result<Format> {
        (self.start, self.is_whole) = (self.bytes()?, true);
        let mut zip = guarded(|| ZipArchive::new(Cursor::new(self.start.clone())))?;
        let limit = max_unpacked_bytes(self.start.len());
        let mut files = Vec::new();
        let mut total = 0_u64;
        for index in 0..zip.len() {
            let entry = guarded(|| zip.by_index_raw(index))?;
            total = total.saturating_add(entry.size());
            if entry.is_file() && !entry.name_raw().starts_with(b"__MACOSX") {
                files.push((index, entry.name_raw().to_ascii_lowercase()));
            }
        }
        if total > limit {
            return Err(past_limit(&format!(
                "{} MB unpacked, for a file of its size",
                limit >> 20
            )));
        }
        let holds = |end: &str| files.iter().any(|(_, name)| name.ends_with(end.as_bytes()));
        let kind = match files[..] {
            _ if holds("workbook.xml") => Kind::Xlsx,
            _ if holds("content.xml") => Kind::Ods,
            _ if holds("workbook.bin") => {
                return Err(Error::input("the file is a binary workbook").mend("save it as xlsx"));
            }
            [(only, _)] => {
                let mut bytes = Vec::new();
                unpack(&mut zip, only, &mut bytes)?;
                self.start = bytes.into();
                return self.format();
            }
            _ => {
                return Err(Error::input(format!("the file is a zip of {} files", files.len()))
                    .mend("unpack it, and name the one to read"));
            }
        };
        // The workbook library trusts the sizes that a zip file declares.
        (0..zip.len()).try_for_each(|index| unpack(&mut zip, index, &mut io::sink()))?;
        Ok(Format::Workbook(kind))
    }

    /// The whole file.
    pub(super) fn bytes(&self) -> Result<Bytes> {
        if self.is_whole {
            return Ok(self.start.clone());
        }
        std::fs::read(self.path).map(Bytes::from).map_err(|error| cannot_read(&self.name, &error))
    }

    pub(super) fn reader(&self) -> Result<Box<dyn Read + Send + '_>> {
        if self.is_whole {
            return Ok(Box::new(&self.start[..]));
        }
        Ok(Box::new(File::open(self.path).map_err(|error| cannot_read(&self.name, &error))?))
    }
}

fn unpack(
    zip: &mut ZipArchive<Cursor<Bytes>>,
    index: usize,
    to: &mut impl io::Write,
) -> Result<()> {
    let entry = guarded(|| zip.by_index(index))?;
    let size = entry.size();
    if guarded(|| io::copy(&mut entry.take(size + 1), to))? > size {
        return Err(damaged("a part is larger than it claims to be"));
    }
    Ok(())
}

pub(super) fn hash(bytes: &[u8]) -> String {
    format!("blake3:{}", blake3::hash(bytes))
}

pub(super) fn cannot_read(name: &str, error: &io::Error) -> Error {
    Error::input(format!("the file cannot be read: {error}"))
        .at(name)
        .mend("check `path` in its [[data]] section")
}

pub(super) fn damaged(reason: impl Display) -> Error {
    let reason: String = reason.to_string().chars().take(200).collect();
    Error::input(format!("the file is damaged or incomplete: {reason}"))
        .mend("download or save it again")
}

/// Calls a format's library, which may fail or even panic on a damaged file.
pub(super) fn guarded<T, E: Display>(
    call: impl FnOnce() -> std::result::Result<T, E>,
) -> Result<T> {
    thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });
    static QUIETEN: Once = Once::new();
    // A panic that becomes an error should not be printed too. Any other still is.
    QUIETEN.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                report(panic);
            }
        }));
    });
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    IS_GUARDED.set(was_guarded);
    outcome.map_err(|_| damaged("its parts do not fit together"))?.map_err(damaged)
}
