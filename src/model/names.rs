//! A source's event names. Each is kept once, with a short form for bars and tables.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

use super::ids::define_id;
use super::kernel_name::shorten_kernel;

define_id! {
    /// One of a source's event names.
    NameId(u32)
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Names {
    /// It is apart from `ids` because rewriting may make two names equal, and both keep their ids.
    names: TiVec<NameId, EventName>,
    ids: FxHashMap<Arc<str>, NameId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct EventName {
    full: Arc<str>,
    short: Arc<str>,
}

impl EventName {
    fn plain(text: &str) -> Self {
        let full = Arc::<str>::from(text);
        let short = full.clone();
        Self { full, short }
    }

    fn of_kernel(text: &str) -> Self {
        let mut name = Self::plain(text);
        if let Some(short) = shorten_kernel(text) {
            name.short = short.into();
        }
        name
    }

    /// Another text in this name's place, which is shortened if this name was.
    fn replaced_by(&self, text: &str) -> Self {
        if text == &*self.full {
            self.clone()
        } else if self.short == self.full {
            Self::plain(text)
        } else {
            Self::of_kernel(text)
        }
    }
}

impl Names {
    /// Interns a name that reads well as it is.
    pub fn intern(&mut self, text: &str) -> NameId {
        self.intern_with(text, EventName::plain)
    }

    /// Interns a C++ kernel name, mangled or not.
    pub fn intern_kernel(&mut self, text: &str) -> NameId {
        self.intern_with(text, EventName::of_kernel)
    }

    fn intern_with(&mut self, text: &str, make_name: fn(&str) -> EventName) -> NameId {
        if let Some(&id) = self.ids.get(text) {
            return id;
        }

        self.push(make_name(text))
    }

    /// Adds one of `other`'s names, without working out its short form again.
    pub(super) fn adopt(&mut self, other: &Self, id: NameId) -> NameId {
        let name = &other.names[id];
        match self.ids.get(&name.full) {
            Some(&known) => known,
            None => self.push(name.clone()),
        }
    }

    fn push(&mut self, name: EventName) -> NameId {
        let id = self.names.next_key();
        self.ids.insert(name.full.clone(), id);
        self.names.push(name);
        id
    }

    /// The name exactly as the trace has it.
    pub fn full(&self, id: NameId) -> &str {
        &self.names[id].full
    }

    pub fn short(&self, id: NameId) -> &str {
        &self.names[id].short
    }

    /// The full names, in the order of their ids.
    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|name| &*name.full)
    }

    /// Other names under the same ids. The result is for reading, not for interning more.
    pub fn rewritten(&self, mut rewrite: impl FnMut(&str) -> String) -> Self {
        let mut rewritten = Self::default();
        for name in &self.names {
            rewritten.names.push(name.replaced_by(&rewrite(&name.full)));
        }
        rewritten
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_names_keep_what_tells_kernels_apart() {
        let mut names = Names::default();
        for (full, short) in [
            ("saxpy(float, float *)", "saxpy"),
            ("_Z5saxpyfPf", "saxpy"),
            (
                "void lib::(anonymous namespace)::scan<float, 4>(float*)",
                "scan",
            ),
            (
                "void ns::elementwise_kernel<4, ns::BinaryFunctor<float, ns::Mul_op<float>>>(int)",
                "Mul_op (elementwise_kernel)",
            ),
            (
                "void cutlass::Kernel2<gemm_64x64>(Params)",
                "gemm_64x64 (Kernel2)",
            ),
            ("sgemm_128x64_nn", "sgemm_128x64_nn"),
            ("my kernel (phase 2)", "my kernel (phase 2)"),
            ("<<<", "<<<"),
        ] {
            let id = names.intern_kernel(full);
            assert_eq!(names.full(id), full);
            assert_eq!(names.short(id), short);
        }
    }
}
