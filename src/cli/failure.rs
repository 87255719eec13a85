//! The ways in which a command fails, which differ in their exit status and in what is left to say.

pub enum CommandFailure {
    /// The command line is wrong.
    Usage(String),
    /// The cause is on stderr already.
    Reported,
    /// A comparison is worse than its threshold, as stderr says already.
    Slower,
    Other(anyhow::Error),
}

impl From<anyhow::Error> for CommandFailure {
    fn from(error: anyhow::Error) -> Self {
        Self::Other(error)
    }
}

impl From<csv::Error> for CommandFailure {
    fn from(error: csv::Error) -> Self {
        Self::Other(error.into())
    }
}
