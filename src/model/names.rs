//! Interned event names, each with a short form for bars and tables.

use std::sync::Arc;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NameId(u32);

#[derive(Clone, Debug, Default)]
pub struct Names {
    full: Vec<Arc<str>>,
    short: Vec<Arc<str>>,
    ids: FxHashMap<Arc<str>, NameId>,
}

impl Names {
    /// Interns a name that reads well as it is.
    pub fn intern(&mut self, name: &str) -> NameId {
        self.intern_with(name, |_| None)
    }

    /// Interns a C++ kernel name, mangled or not.
    pub fn intern_kernel(&mut self, name: &str) -> NameId {
        self.intern_with(name, shorten_kernel)
    }

    fn intern_with(&mut self, name: &str, shorten: fn(&str) -> Option<String>) -> NameId {
        if let Some(&id) = self.ids.get(name) {
            return id;
        }
        let (id, full) = (NameId(self.full.len() as u32), Arc::<str>::from(name));
        self.short
            .push(shorten(name).map_or_else(|| full.clone(), Arc::from));
        self.full.push(full.clone());
        self.ids.insert(full, id);
        id
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.full.iter().map(|name| &**name)
    }

    /// Under the same ids.
    pub fn rewritten(&self, mut rewrite: impl FnMut(&str) -> String) -> Self {
        let both = |(full, short): (&Arc<str>, &Arc<str>)| {
            let new = Arc::<str>::from(rewrite(full));
            match new == *full {
                true => (new, short.clone()),
                false => (
                    new.clone(),
                    shorten_kernel(&new)
                        .filter(|_| short != full)
                        .map_or(new, Arc::from),
                ),
            }
        };
        let (full, short) = self.full.iter().zip(&self.short).map(both).unzip();
        Self {
            full,
            short,
            ids: FxHashMap::default(),
        }
    }

    /// The name exactly as the trace has it.
    pub fn full(&self, id: NameId) -> &str {
        &self.full[id.0 as usize]
    }

    pub fn short(&self, id: NameId) -> &str {
        &self.short[id.0 as usize]
    }
}

/// The template arguments of a kernel's name, which tell apart kernels with one short name.
pub fn template_arguments(name: &str) -> &str {
    let start = name
        .match_indices('<')
        .map(|(at, _)| at)
        .find(|&at| !name[at..].starts_with("<unnamed>"));
    let arguments = start.map_or("", |start| &name[start..]);
    &arguments[..arguments.floor_char_boundary(200)]
}

/// Launchers shared by many operations, which only their template arguments tell apart.
const WRAPPER_ENDINGS: [&str; 5] = [
    "elementwise_kernel",
    "reduce_kernel",
    "multi_tensor_apply_kernel",
    "device_kernel",
    "::Kernel",
];

/// Template arguments of those launchers that say nothing about the operation.
const PLUMBING: [&str; 12] = [
    "gpu_kernel_impl",
    "UnaryFunctor",
    "BinaryFunctor",
    "ReduceOp",
    "func_wrapper",
    "TensorListMetadata",
    "TensorListScalarListMetadata",
    "OffsetCalculator",
    "TensorIterator",
    "Array",
    "Half",
    "BFloat16",
];

fn shorten_kernel(name: &str) -> Option<String> {
    let demangled = name
        .starts_with("_Z")
        .then(|| cpp_demangle::Symbol::new(name).ok()?.demangle().ok())
        .flatten();
    let name = demangled
        .as_deref()
        .unwrap_or(name)
        .replace("(anonymous namespace)::", "")
        .replace("<unnamed>::", "");
    let (head, arguments) = name.split_at(name.find(['<', '(']).unwrap_or(name.len()));
    // Text such as "my kernel (phase 2)" is no C++ signature.
    if head.ends_with(' ') || (arguments.is_empty() && !head.contains("::")) {
        return demangled;
    }
    let base = head
        .rsplit([' ', ':'])
        .next()
        .filter(|base| !base.is_empty())?;
    let is_wrapper = WRAPPER_ENDINGS
        .iter()
        .any(|ending| head.trim_end_matches('2').ends_with(ending));
    Some(match operation_in(arguments).filter(|_| is_wrapper) {
        Some(operation) => format!("{operation} ({base})"),
        None => base.to_owned(),
    })
}

fn operation_in(arguments: &str) -> Option<&str> {
    let paths = arguments
        .strip_prefix('<')?
        .split(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':'));
    paths
        .filter_map(|path| path.rsplit(':').next())
        .find(|word| {
            word.len() > 4
                && word.contains(|c: char| c == '_' || c.is_uppercase())
                && !word.ends_with("_t")
                && !PLUMBING.iter().any(|plumbing| word.contains(plumbing))
        })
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
            assert_eq!((names.full(id), names.short(id)), (full, short));
        }
    }
}
