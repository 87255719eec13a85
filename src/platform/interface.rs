//! The types that both platforms share.

use std::io;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// What work gave, or else the message of its panic.
pub type Outcome<V> = Result<V, String>;

/// A file that was found in a folder, or what could not be read there.
pub type FoundFile = Result<PathBuf, (PathBuf, io::Error)>;

/// Work that may take long or need much memory.
///
/// A browser runs it in a worker, which shares no memory with the page. So the job and its output
/// travel as bytes, and the page outlasts the job however that ends.
pub trait Job: Serialize + DeserializeOwned + Send + 'static {
    /// Such as "Loading". It tells the job from all others, and begins the message of a panic.
    const ACTIVITY: &'static str;

    type Output: Serialize + DeserializeOwned + Send + 'static;

    fn run(self) -> Self::Output;

    /// Stands in for the output when a worker has run out of memory.
    fn refusal_for_lack_of_memory(&self) -> Self::Output;

    /// Takes what the job's copy in a worker has passed to `report_progress`.
    fn note_progress(&self, _fraction: f32) {}
}

/// Gives the bytes as which a job or its output travels.
pub fn encode(value: &impl Serialize) -> Outcome<Vec<u8>> {
    rmp_serde::to_vec_named(value).map_err(|error| error.to_string())
}

pub fn decode<V: DeserializeOwned>(bytes: &[u8]) -> Outcome<V> {
    rmp_serde::from_slice(bytes).map_err(|error| error.to_string())
}

/// What a dialog asks the user to open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wanted {
    Files,
    Folders,
}

/// How a file dialog ended.
pub enum Choice<T> {
    Made(T),
    Cancelled,
    /// The desktop has no file dialogs.
    NoDialog,
}

/// What a dialog for a file to write shows.
pub struct WriteDialog {
    pub title: &'static str,
    /// Only files with this extension are listed.
    pub extension: Option<&'static str>,
    pub suggested: PathBuf,
}

/// The web page that the program runs in, as a [`Job`] sees it.
pub trait Page {
    fn download(&self, file_name: &str, bytes: &[u8]);

    /// The page's own HTML, with no trace inside.
    fn viewer(&self) -> String;
}
