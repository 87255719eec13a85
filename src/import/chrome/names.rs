//! Interns the names of events by their raw text, so that each is decoded only once.

use rustc_hash::FxHashMap;

use super::json::unescape;
use super::warning::ChromeWarning;
use crate::model::{EventKind, NameId, SourceBuilder};

#[derive(Default)]
pub struct RawNames(FxHashMap<Box<[u8]>, DecodedName>);

#[derive(Clone, Copy)]
struct DecodedName {
    id: NameId,
    is_repaired: bool,
}

impl RawNames {
    #[inline]
    pub fn intern(&mut self, raw: &[u8], kind: EventKind, builder: &mut SourceBuilder) -> NameId {
        let name = match self.0.get(raw) {
            Some(&known) => known,
            None => self.decode(raw, kind, builder),
        };

        if name.is_repaired {
            builder.warn(ChromeWarning::RepairedName);
        }
        name.id
    }

    fn decode(&mut self, raw: &[u8], kind: EventKind, builder: &mut SourceBuilder) -> DecodedName {
        let unescaped = unescape(raw);
        let names = &mut builder.source.names;
        let id = match kind {
            EventKind::Kernel => names.intern_kernel(&unescaped.text),
            _ => names.intern(&unescaped.text),
        };

        let name = DecodedName {
            id,
            is_repaired: unescaped.is_repaired,
        };
        self.0.insert(raw.into(), name);
        name
    }
}
