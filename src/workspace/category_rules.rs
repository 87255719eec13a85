//! Finds and reads the user's own rules for the categories of kernels.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytes;
use etcetera::BaseStrategy;

use crate::model::Categories;

const LARGEST_FILE_BYTES: u64 = 1 << 20;

#[derive(Debug, thiserror::Error)]
#[error(
    "{}: {}. Each rule is a `[[rule]]` with `category = \"NAME\"` and `contains = [\"TEXT\"]`",
    path.display(),
    cause.trim_end().replace('\n', " ")
)]
pub struct UnreadableRules {
    path: PathBuf,
    cause: String,
}

/// Where the rules are looked for, unless an option names another file.
fn usual_rules_path() -> Option<PathBuf> {
    let user_folders = etcetera::choose_base_strategy().ok()?;
    Some(user_folders.config_dir().join("gpulanes/categories.toml"))
}

/// The bundled rules, after those of the chosen file or else of the usual one.
pub fn read_categories(chosen: Option<&Path>) -> Result<Categories, UnreadableRules> {
    let usual = usual_rules_path().filter(|path| path.exists());
    let Some(path) = chosen.or(usual.as_deref()) else {
        return Ok(Categories::default());
    };

    let unreadable = |cause: String| UnreadableRules {
        path: path.to_owned(),
        cause,
    };
    let text = read_text(path).map_err(|error| unreadable(error.to_string()))?;
    Categories::with_user_rules(&text).map_err(|error| unreadable(error.to_string()))
}

fn read_text(path: &Path) -> io::Result<String> {
    let mut text = String::new();
    let decoded = DecodeReaderBytes::new(File::open(path)?);
    decoded
        .take(LARGEST_FILE_BYTES + 1)
        .read_to_string(&mut text)?;

    if text.len() as u64 > LARGEST_FILE_BYTES {
        return Err(io::Error::other("it is over 1 MiB"));
    }
    Ok(text)
}
