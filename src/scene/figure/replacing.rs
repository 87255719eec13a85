//! Replaces names within text.

use std::collections::BTreeMap;

use aho_corasick::{AhoCorasick, MatchKind};

/// A name is replaced only where it stands whole, so `node1` leaves `node12` alone.
pub struct Replacements<New> {
    old_names: Option<AhoCorasick>,
    new_names: Vec<New>,
}

impl<New> Replacements<New> {
    pub fn new(mut new_by_old: BTreeMap<String, New>) -> Self {
        new_by_old.remove("");

        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostLongest);
        Self {
            // This fails only with gigabytes of names.
            old_names: builder.build(new_by_old.keys()).ok(),
            new_names: new_by_old.into_values().collect(),
        }
    }

    pub fn apply(&self, text: &str, as_text: impl Fn(&New) -> String) -> String {
        let Some(old_names) = &self.old_names else {
            return text.to_owned();
        };

        let mut replaced = String::new();
        old_names.replace_all_with(text, &mut replaced, |found, old, out| {
            let is_within_word = text[..found.start()].ends_with(char::is_alphanumeric)
                || text[found.end()..].starts_with(char::is_alphanumeric);

            if is_within_word {
                out.push_str(old);
            } else {
                out.push_str(&as_text(&self.new_names[found.pattern().as_usize()]));
            }
            true
        });
        replaced
    }
}
