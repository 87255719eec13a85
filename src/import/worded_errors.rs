//! Serialises errors by their words, since their causes hold values of other libraries.

use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::error::{Cause, Error};

#[derive(Serialize, Deserialize)]
struct WordedError {
    path: PathBuf,
    cause: String,
    is_teaching_material: bool,
}

pub fn serialize<S: Serializer>(errors: &[Error], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(errors.iter().map(|error| WordedError {
        path: error.path().to_owned(),
        cause: error.cause().to_string(),
        is_teaching_material: error.is_teaching_material(),
    }))
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Error>, D::Error> {
    let mut errors = Vec::new();
    for worded in Vec::<WordedError>::deserialize(deserializer)? {
        let cause = Cause::Worded {
            text: worded.cause,
            is_teaching_material: worded.is_teaching_material,
        };
        errors.push(Error::new(&worded.path, cause));
    }
    Ok(errors)
}
