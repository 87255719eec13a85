//! Decides which words of a query an event's arguments hold.
//!
//! A word is looked for in the values. Written as `key=value`, both parts are looked for in one
//! argument. Only that form searches ids, which would otherwise match any short number.

use crate::model::{Argument, ArgumentTable, NO_ARGUMENTS};

/// One bit for each word of a query.
pub type WordSet = u64;

pub const MOST_WORDS: usize = WordSet::BITS as usize;

/// The words that each list holds, by its id. The words must be in lower case.
pub fn words_in_lists(table: &ArgumentTable, words: &[String]) -> Vec<WordSet> {
    let mut reader = table.reader();
    let mut found_by_id = Vec::new();
    let mut lowered = LoweredArgument::default();

    for id in NO_ARGUMENTS..=table.last_id() {
        let mut found = 0;
        for argument in reader.list(id).iter() {
            lowered.set(&argument);
            for (position, word) in words.iter().enumerate() {
                if lowered.holds(word) {
                    found |= 1 << position;
                }
            }
        }
        found_by_id.push(found);
    }
    found_by_id
}

/// It is used again for each argument, since there may be tens of millions.
#[derive(Default)]
struct LoweredArgument {
    key: String,
    value: String,
}

impl LoweredArgument {
    fn set(&mut self, argument: &Argument) {
        lower_into(&mut self.key, &argument.key);
        lower_into(&mut self.value, &argument.value);
    }

    fn holds(&self, word: &str) -> bool {
        match word.split_once('=') {
            Some(("", "")) => false,
            Some((key, value)) => self.key.contains(key) && self.value.contains(value),
            None => self.value.contains(word) && !self.is_id(),
        }
    }

    fn is_id(&self) -> bool {
        self.key.ends_with("id") || self.key.ends_with("idx")
    }
}

fn lower_into(lowered: &mut String, text: &str) {
    if text.is_ascii() {
        text.clone_into(lowered);
        lowered.make_ascii_lowercase();
    } else {
        *lowered = text.to_lowercase();
    }
}
