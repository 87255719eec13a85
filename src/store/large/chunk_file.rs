//! Finds single chunks in a file by their numbers, without reading the others.
//!
//! It reads the pages itself, since SQLite refuses a file whose writer was cut short. Where a
//! table's tree does not lead to a row, all the leaves are searched, once.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crate::store::codec::Sealed;
use crate::store::pages::{Pages, child_with_row, leaf_cells};
use crate::store::salvage::{chunk_in, search_leaves};

/// A tree of this depth would hold more rows than any disk, so a deeper one has a loop.
const DEEPEST_TREE: usize = 16;
/// No chunk is so small that a page could hold more, so a higher number is damage.
const MOST_ROWS_IN_PAGE: u64 = 256;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Table {
    Chunks,
    Overview,
}

impl Table {
    /// The two tables are the first things that are made in a file.
    fn root_page(self) -> u64 {
        match self {
            Self::Chunks => 2,
            Self::Overview => 3,
        }
    }

    fn of(sealed: &Sealed) -> Self {
        if sealed.is_overview() {
            Self::Overview
        } else {
            Self::Chunks
        }
    }
}

/// It keeps the file open, and so goes on reading it after another has taken its name.
pub struct ChunkFile {
    /// The lock on `pages` guards this too, since both share one position.
    file: File,
    pages: Mutex<Pages<File>>,
    /// The leaf that has each row.
    searched_leaves: OnceLock<BTreeMap<(Table, u64), u64>>,
}

impl ChunkFile {
    pub fn new(file: File) -> io::Result<Self> {
        let pages = Pages::new(file.try_clone()?)?.without_reading_ahead();
        Ok(Self {
            file,
            pages: Mutex::new(pages),
            searched_leaves: OnceLock::new(),
        })
    }

    /// The highest number in a table, plus one.
    pub fn count(&self, table: Table) -> u64 {
        if let Some(count) = self.count_in_tree(table) {
            return count;
        }

        let mut rows = self.searched_leaves().range((table, 0)..=(table, u64::MAX));
        rows.next_back()
            .map_or(0, |(&(_, last), _)| last.saturating_add(1))
    }

    /// The numbers that may have a chunk, in order.
    pub fn sequences(&self) -> Vec<u64> {
        let count = self.count(Table::Chunks);
        let row_limit = self.pages().count().saturating_mul(MOST_ROWS_IN_PAGE);
        (0..count.min(row_limit)).collect()
    }

    pub fn get(&self, table: Table, sequence: u64) -> Option<Sealed> {
        let in_tree = self.leaf_for(table, sequence.try_into().ok()?);
        if let Some(leaf) = in_tree
            && has_row(&leaf, sequence)
        {
            return self.row_in(&leaf, table, sequence);
        }

        let number = *self.searched_leaves().get(&(table, sequence))?;
        let leaf = self.pages().read(number)?.to_vec();
        self.row_in(&leaf, table, sequence)
    }

    /// Whether a chunk was never written, as against damaged.
    pub fn lacks_chunk(&self, sequence: u64) -> bool {
        let leaf = self.leaf_for(Table::Chunks, sequence as i64);
        leaf.is_some_and(|leaf| leaf_cells(&leaf).is_some() && !has_row(&leaf, sequence))
    }

    pub fn byte_count(&self) -> u64 {
        self.file.metadata().map_or(0, |metadata| metadata.len())
    }

    fn pages(&self) -> MutexGuard<'_, Pages<File>> {
        self.pages.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn count_in_tree(&self, table: Table) -> Option<u64> {
        let leaf = self.leaf_for(table, i64::MAX)?;
        let last_rowid = match leaf_cells(&leaf)?.last() {
            Some(cell) => cell?.rowid as i64,
            None => return Some(0),
        };

        // The padding rows have negative numbers.
        let count = last_rowid.saturating_add(1).max(0) as u64;

        // The number has no checksum, so a high one must be confirmed by its chunk.
        let is_low = count <= self.pages().count();
        (is_low || self.row_in(&leaf, table, count - 1).is_some()).then_some(count)
    }

    /// The page that the tree leads to, which in a sound file is a leaf.
    fn leaf_for(&self, table: Table, rowid: i64) -> Option<Vec<u8>> {
        let mut pages = self.pages();
        let mut number = table.root_page();

        for _ in 0..DEEPEST_TREE {
            let page = pages.read(number)?;
            match child_with_row(page, rowid) {
                Some(child) => number = child,
                None => return Some(page.to_vec()),
            }
        }
        None
    }

    fn row_in(&self, leaf: &[u8], table: Table, sequence: u64) -> Option<Sealed> {
        let mut cells = leaf_cells(leaf)?.flatten();
        let cell = cells.find(|cell| cell.rowid == sequence)?;

        let sealed = chunk_in(&cell, &mut self.pages())?;
        (Table::of(&sealed) == table && sealed.sequence() == sequence).then_some(sealed)
    }

    fn searched_leaves(&self) -> &BTreeMap<(Table, u64), u64> {
        self.searched_leaves.get_or_init(|| {
            let _position = self.pages();

            let mut leaves = BTreeMap::new();
            let note_leaf = |leaf, sealed: Sealed| {
                leaves.insert((Table::of(&sealed), sealed.sequence()), leaf);
            };
            if let Err(error) = search_leaves(&self.file, || true, note_leaf) {
                log::warn!("a damaged file cannot be searched: {error}");
            }
            leaves
        })
    }
}

fn has_row(leaf: &[u8], rowid: u64) -> bool {
    leaf_cells(leaf).is_some_and(|cells| cells.flatten().any(|cell| cell.rowid == rowid))
}
