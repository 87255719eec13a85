//! The tabs under the window's timeline. Lessons name them too, also where there is no window.

/// Lesson files name a tab in lower case.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tab {
    Now,
    #[default]
    Sharing,
    Neighbours,
    Steps,
    Ranks,
    Ranges,
    Kernels,
    Copies,
    Calls,
    Events,
    Sql,
    Compare,
    Sources,
    Notes,
    Playground,
}
