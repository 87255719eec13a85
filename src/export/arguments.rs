//! Events' arguments as JSON, for the Chrome trace and for the tables of records.

use serde::de::IgnoredAny;
use serde_json::json;

use crate::model::{Argument, ArgumentList};

/// `"key":value`. A number or a list goes in as the trace wrote it, and anything else as a string.
pub fn json_member(argument: &Argument) -> String {
    let key = json!(argument.key);
    let value = &*argument.value;

    let is_json = serde_json::from_str::<IgnoredAny>(value).is_ok();
    if is_json && !value.starts_with('"') && value == value.trim() {
        format!("{key}:{value}")
    } else {
        format!("{key}:{}", json!(value))
    }
}

/// Gives nothing for an event without arguments.
pub fn json_object(list: ArgumentList) -> Option<String> {
    if list.is_empty() {
        return None;
    }

    let members: Vec<_> = list.iter().map(|argument| json_member(&argument)).collect();
    Some(format!("{{{}}}", members.join(",")))
}
