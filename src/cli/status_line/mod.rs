//! A line of status on the last row of a terminal, which a command is writing to meanwhile.
//!
//! The command keeps the terminal, so nothing here knows where its cursor is or what it has written.
//! The last row is therefore taken out of the region that scrolls, as apt does. The command's
//! output then never reaches that row, and the status never touches another.

#[cfg(target_os = "linux")]
mod bottom_row;
#[cfg(target_os = "linux")]
mod painter;

#[cfg(target_os = "linux")]
pub use painter::StatusLine;

/// Other systems get no status line.
#[cfg(not(target_os = "linux"))]
pub enum StatusLine {}

#[cfg(not(target_os = "linux"))]
impl StatusLine {
    pub fn start(_text: impl Fn() -> Option<String> + Send + 'static) -> Option<Self> {
        None
    }

    pub fn finish(self) -> bool {
        match self {}
    }
}
