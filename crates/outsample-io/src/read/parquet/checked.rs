//! Checks on the sizes that a Parquet file claims. The library sets that much memory aside
//! unchecked, and a failure to get it ends the process.

use bytes::Bytes;
use parquet::basic::Encoding;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

use crate::read::limits::max_unpacked_bytes;

pub(super) struct File(pub Bytes);

impl Length for File {
    fn len(&self) -> u64 {
        self.0.len() as u64
    }
}

impl ChunkReader for File {
    type T = <Bytes as ChunkReader>::T;

    /// The library calls this for the file's last eight bytes, and for each page's header, which
    /// starts with two tagged and doubled integers: the page's type and its unpacked size.
    fn get_read(&self, start: u64) -> Result<Self::T> {
        let limit = max_unpacked_bytes(self.0.len());
        if let Some(mut header @ [_, _, _, _, _, _, _, _, _, ..]) = self.0.get(start as usize..) {
            let [.., size] = [(); 4].map(|()| varint(&mut header));
            if size.is_some_and(|size| size / 2 > limit) {
                let cause = format!("a page is past the limit of {} MB unpacked", limit >> 20);
                return Err(ParquetError::General(cause));
            }
        }
        self.0.get_read(start)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.0.get_bytes(start, length)
    }
}

pub(super) struct Pages {
    pub pages: Box<dyn PageReader>,
    pub has_levels: bool,
}

impl Pages {
    fn check(&self, page: &Page) -> Option<()> {
        /// Writers put a megabyte or so in a page.
        const MOST_TEXTS: u64 = 50_000_000;
        let (bytes, count) = (&page.buffer()[..], u64::from(page.num_values()));
        let lists_of_lengths = match (page, page.encoding()) {
            (Page::DictionaryPage { .. }, _) => {
                return (count <= 8 * bytes.len() as u64).then_some(());
            }
            (_, Encoding::DELTA_LENGTH_BYTE_ARRAY) => 1,
            (_, Encoding::DELTA_BYTE_ARRAY) => 2,
            _ => return Some(()),
        };
        let levels = match page {
            Page::DataPageV2 { def_levels_byte_len, .. } => *def_levels_byte_len as usize,
            _ if self.has_levels => 4 + u32::from_le_bytes(*bytes.first_chunk()?) as usize,
            _ => 0,
        };
        let mut rest = bytes.get(levels..)?;
        (0..lists_of_lengths).try_for_each(|_| skip_deltas(&mut rest, count.min(MOST_TEXTS)))
    }
}

/// Steps over a delta-packed list, if it holds no more than `most` numbers.
fn skip_deltas(rest: &mut &[u8], most: u64) -> Option<()> {
    // A page of nulls may hold no list at all.
    if rest.is_empty() {
        return Some(());
    }
    let (block, parts, count, _first) =
        (varint(rest)?, varint(rest)?, varint(rest)?, varint(rest)?);
    let part = block.checked_div(parts).filter(|&part| part > 0 && count <= most)?;
    let mut left = count.saturating_sub(1);
    while left > 0 {
        let _least = varint(rest)?;
        for &bits in rest.split_off(..parts as usize)? {
            if left > 0 {
                let bytes = part.checked_mul(bits.into())? / 8;
                *rest = rest.get(bytes as usize..).unwrap_or_default();
                left = left.saturating_sub(part);
            }
        }
    }
    Some(())
}

fn varint(rest: &mut &[u8]) -> Option<u64> {
    let last = rest.iter().take(10).position(|byte| byte & 0x80 == 0)?;
    Some(rest.split_off(..=last)?.iter().rfold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7f)))
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        match self.pages.get_next_page()? {
            Some(page) if self.check(&page).is_none() => {
                Err(ParquetError::EOF("a page holds less than it claims to".into()))
            }
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.get_next_page().transpose()
    }
}
