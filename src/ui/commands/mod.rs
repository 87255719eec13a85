//! The one list of commands, from which the menus, the palette, the keys and their help are made.

mod command;
mod keys;
mod list;

pub use command::{CommandContext, CommandGroup};
#[cfg(target_family = "wasm")]
pub use keys::is_bound;
pub use keys::pressed;
pub use list::{OPEN_FILES, commands};
