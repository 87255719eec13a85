//! Recognises the arguments that are never kept, in whatever format they come.

/// Environments hold secrets, so an argument that may be one is dropped.
pub fn mentions_environment(text: &[u8]) -> bool {
    let mut triples = text.windows(3);
    triples.any(|letters| letters.eq_ignore_ascii_case(b"env"))
}
