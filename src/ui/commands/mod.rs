//! The one list of commands, from which the menus, the palette, the keys and their help are made.

mod command;
mod keys;
mod list;

pub use command::{CommandContext, CommandGroup};
pub use keys::pressed;
pub use list::commands;
