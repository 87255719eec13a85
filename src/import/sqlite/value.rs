//! One value of a table's row.

use rusqlite::types::ValueRef;

/// It may be of any type, whatever its column says. Asking for another type gives `None`.
#[derive(Clone, Copy)]
pub struct SqlValue<'a>(pub(super) ValueRef<'a>);

impl SqlValue<'_> {
    pub(super) const NULL: Self = Self(ValueRef::Null);

    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        match self.0 {
            ValueRef::Integer(number) => Some(number),
            _ => None,
        }
    }

    #[inline]
    pub fn as_u32(self) -> Option<u32> {
        self.as_i64()?.try_into().ok()
    }

    #[inline]
    pub fn as_f64(self) -> Option<f64> {
        match self.0 {
            ValueRef::Real(number) => Some(number),
            ValueRef::Integer(number) => Some(number as f64),
            _ => None,
        }
    }

    pub fn blob(self) -> Option<Vec<u8>> {
        match self.0 {
            ValueRef::Blob(bytes) => Some(bytes.to_vec()),
            _ => None,
        }
    }

    /// Empty text counts as none.
    pub fn text(self) -> Option<String> {
        match self.0 {
            ValueRef::Text(bytes) if !bytes.is_empty() => {
                Some(String::from_utf8_lossy(bytes).into_owned())
            }
            _ => None,
        }
    }
}
