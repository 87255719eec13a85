//! Reads an untrusted SQLite database, without changing it or anything beside it.
//!
//! A plain table is read straight from its pages, which is much faster. Any other goes through
//! SQLite. `layout` tells which is which, and a property test holds the two ways to one result.

mod connect;
mod database;
mod direct;
mod layout;
mod schema;
mod value;

pub use database::Database;
pub use schema::Schema;
pub use value::SqlValue;
