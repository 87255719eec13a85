//! A wrong value in a TOML file that was read without trouble, and the line that it is on.

use toml::de::{DeTable, DeValue};

use super::document::with_line;

/// The way from the top of a file to a table or a value, such as `process[1].phase[0]`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeyPath(Vec<KeyStep>);

#[derive(Clone, Copy, Debug, PartialEq)]
struct KeyStep {
    key: &'static str,
    /// The position to go to, where the key holds a list.
    position: Option<usize>,
}

impl KeyPath {
    fn followed_by(&self, key: &'static str, position: Option<usize>) -> Self {
        let mut steps = self.0.clone();
        steps.push(KeyStep { key, position });
        Self(steps)
    }

    /// The place of an item in one of this table's lists.
    pub fn item(&self, list: &'static str, index: usize) -> Self {
        self.followed_by(list, Some(index))
    }

    /// A fault in the value of one of this table's keys.
    pub fn fault(&self, key: &'static str, cause: impl Into<String>) -> Fault {
        Fault {
            place: self.followed_by(key, None),
            cause: cause.into(),
        }
    }

    /// Fails with "`key` must be `rule`" unless the rule holds.
    pub fn require(&self, key: &'static str, holds: bool, rule: &str) -> Result<(), Fault> {
        if holds {
            Ok(())
        } else {
            Err(self.fault(key, format!("`{key}` must be {rule}")))
        }
    }

    /// The offset in `text` of the value, or of the last table on the way to it that exists.
    fn offset_in(&self, text: &str) -> usize {
        let Ok(root) = DeTable::parse(text) else {
            return 0;
        };
        let root = DeValue::Table(root.into_inner());

        let mut offset = 0;
        let mut table = &root;
        for step in &self.0 {
            let mut found = table.get(step.key);
            if let Some(position) = step.position {
                found = found.and_then(|list| list.get_ref().get(position));
            }
            let Some(value) = found else { break };

            offset = value.span().start;
            table = value.get_ref();
        }
        offset
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    place: KeyPath,
    pub cause: String,
}

impl Fault {
    /// The cause, after the number of the line with the value, or with the table that lacks it.
    pub fn located_in(&self, text: &str) -> String {
        with_line(text, self.place.offset_in(text), &self.cause)
    }
}
