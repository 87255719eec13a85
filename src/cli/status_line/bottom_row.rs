//! Takes the last row of the terminal on stderr, writes to it, and gives it back.
//!
//! Each step is one `write`, which a terminal does not interleave with the command's.

use std::fs::File;
use std::io::{self, Write, stderr};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::fs::{Mode, OFlags};
use rustix::process::getpgrp;
use rustix::termios::{LocalModes, tcgetattr, tcgetpgrp, tcgetwinsize};

const SAVE_CURSOR: &str = "\x1b7";
const RESTORE_CURSOR: &str = "\x1b8";
/// Keeps the column, unlike a newline, and scrolls if the cursor is on the last row.
const DOWN: &str = "\x1bD";
const UP: &str = "\x1b[A";
const SCROLL_ALL_ROWS: &str = "\x1b[r";
const ERASE_ROW: &str = "\x1b[2K";
const ERASE_BELOW: &str = "\x1b[J";
const PLAIN: &str = "\x1b[0m";
const INVERSE: &str = "\x1b[7m";

const FEWEST_ROWS: u16 = 5;

/// Prints the last line that it was sent, once its input closes. So the row is given back even
/// after `kill -9`.
const CLEANER: &str =
    r#"trap '' HUP TERM TTOU; while read -r line; do last=$line; done; printf %s "$last" >&2"#;

#[derive(Clone, Copy, PartialEq)]
struct Size {
    rows: u16,
    columns: u16,
}

pub struct BottomRow {
    /// Open for its lock, which keeps a second recorder on this terminal from taking the row too.
    terminal: File,
    cleaner: Child,
    /// The terminal's size when the row was taken. Absent while it is not taken.
    taken_at: Option<Size>,
}

impl BottomRow {
    /// Gives nothing unless stderr is a terminal that can move its cursor, and no other recorder's.
    pub fn open() -> Option<Self> {
        let kind = std::env::var("TERM").ok()?;
        if kind.is_empty() || kind == "dumb" || tcgetpgrp(stderr()).is_err() {
            return None;
        }

        let flags = OFlags::WRONLY | OFlags::NOCTTY | OFlags::CLOEXEC;
        let terminal = File::from(rustix::fs::open("/proc/self/fd/2", flags, Mode::empty()).ok()?);
        terminal.try_lock().ok()?;

        let mut cleaner = Command::new("sh");
        cleaner.args(["-c", CLEANER]).process_group(0);
        cleaner.stdin(Stdio::piped()).stdout(Stdio::null());
        Some(Self {
            terminal,
            cleaner: cleaner.spawn().ok()?,
            taken_at: None,
        })
    }

    /// Shows `text`, whose characters must each be one column wide. Returns whether it could.
    pub fn show(&mut self, text: &str) -> io::Result<bool> {
        let Some(size) = usable_size() else {
            self.give_back()?;
            return Ok(false);
        };

        let mut output = String::new();
        if self.taken_at != Some(size) {
            output += &room_below_cursor();
            self.tell_cleaner(&giving_back(size))?;
            self.taken_at = Some(size);
        }

        // The region is set each time, since the command may have reset the terminal.
        let row = size.rows;
        let region = format!("\x1b[1;{}r", row - 1);
        let fitted: String = text.chars().take(usize::from(size.columns) - 1).collect();
        output += &format!("{SAVE_CURSOR}{region}\x1b[{row};1H{PLAIN}{ERASE_ROW}");
        output += &format!("{INVERSE}{fitted}{PLAIN}{RESTORE_CURSOR}");

        self.terminal.write_all(output.as_bytes())?;
        Ok(true)
    }

    pub fn give_back(&mut self) -> io::Result<()> {
        let Some(size) = self.taken_at.take() else {
            return Ok(());
        };

        // After a change of size the row is elsewhere, and its old place may hold output.
        let output = if present_size() == Some(size) {
            giving_back(size)
        } else {
            room_below_cursor()
        };
        self.terminal.write_all(output.as_bytes())?;
        self.tell_cleaner("")
    }

    fn tell_cleaner(&mut self, output: &str) -> io::Result<()> {
        match &mut self.cleaner.stdin {
            Some(input) => input.write_all(format!("{output}\n").as_bytes()),
            None => Ok(()),
        }
    }
}

impl Drop for BottomRow {
    fn drop(&mut self) {
        if let Err(error) = self.give_back() {
            log::debug!("the status line was not removed: {error}");
        }
        // Waiting closes its input.
        if let Err(error) = self.cleaner.wait() {
            log::debug!("the status line's cleaner was not reaped: {error}");
        }
    }
}

/// Leaves the cursor where it is in the text, with at least one row below it and all those empty.
fn room_below_cursor() -> String {
    let whole_region = format!("{SAVE_CURSOR}{SCROLL_ALL_ROWS}{RESTORE_CURSOR}");
    let erase = format!("{SAVE_CURSOR}\r{PLAIN}{ERASE_BELOW}{RESTORE_CURSOR}");
    format!("{whole_region}{DOWN}{erase}{UP}")
}

fn giving_back(size: Size) -> String {
    let row = size.rows;
    format!("{SAVE_CURSOR}{SCROLL_ALL_ROWS}\x1b[{row};1H{PLAIN}{ERASE_ROW}{RESTORE_CURSOR}")
}

fn present_size() -> Option<Size> {
    let size = tcgetwinsize(stderr()).ok()?;
    Some(Size {
        rows: size.ws_row,
        columns: size.ws_col,
    })
}

/// Gives nothing while the terminal is another's: the shell's if this is a background job, or that
/// of an editor, pager or debugger, which all read single keys.
fn usable_size() -> Option<Size> {
    let is_in_foreground = tcgetpgrp(stderr()).ok()? == getpgrp();
    let reads_lines = tcgetattr(stderr())
        .ok()?
        .local_modes
        .contains(LocalModes::ICANON);
    if !is_in_foreground || !reads_lines {
        return None;
    }

    present_size().filter(|size| size.rows >= FEWEST_ROWS && size.columns > 1)
}
