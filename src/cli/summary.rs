//! `gpulanes summary`.

use super::arguments::SummaryArguments;
use super::failure::CommandFailure;
use super::load::load;
use super::output::print;
use crate::export::summary_text;
use crate::summary::Summary;

pub fn summary(arguments: SummaryArguments) -> Result<(), CommandFailure> {
    let loaded = load(arguments.inputs)?;

    let text = if arguments.json {
        as_json(&Summary::new(&loaded.analysis, loaded.range()))?
    } else {
        summary_text(&loaded.analysis, loaded.range())
    };

    print(text.as_bytes())?;
    loaded.finish()
}

/// JSON lets through some control characters that a terminal would obey, so those are escaped too.
fn as_json(summary: &Summary) -> anyhow::Result<String> {
    let mut text = String::new();

    for character in serde_json::to_string_pretty(summary)?.chars() {
        if character.is_control() && character != '\n' {
            text += &format!("\\u{:04x}", u32::from(character));
        } else {
            text.push(character);
        }
    }

    text.push('\n');
    Ok(text)
}
