//! Shortens C++ kernel names, which can run to thousands of characters, to what tells them apart.
//!
//! That is usually the function's own name, without its namespaces and arguments. But libraries
//! send many operations through one launcher, and then the operation is a template argument:
//!
//! ```text
//! void lib::scan<float, 4>(float*)                        scan
//! void ns::elementwise_kernel<4, ns::Mul_op<float>>(int)  Mul_op (elementwise_kernel)
//! ```

/// How every mangled C++ name starts.
const MANGLED_PREFIX: &str = "_Z";
/// Template arguments are cut to this many bytes.
const LONGEST_ARGUMENTS: usize = 200;
/// A shorter template argument is not taken for the name of an operation.
const SHORTEST_OPERATION: usize = 5;

/// Launchers shared by many operations, which only their template arguments tell apart.
const LAUNCHER_ENDINGS: [&str; 5] = [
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

/// The template arguments of a kernel's name, which tell apart kernels with one short name.
pub fn template_arguments(name: &str) -> &str {
    for (start, _) in name.match_indices('<') {
        let rest = &name[start..];
        if !rest.starts_with("<unnamed>") {
            return &rest[..rest.floor_char_boundary(LONGEST_ARGUMENTS)];
        }
    }
    ""
}

/// Gives nothing for a name that reads best as it is.
pub(super) fn shorten_kernel(name: &str) -> Option<String> {
    let demangled = demangle(name);
    let signature = demangled.as_deref().unwrap_or(name);
    let signature = signature
        .replace("(anonymous namespace)::", "")
        .replace("<unnamed>::", "");

    let head_length = signature.find(['<', '(']).unwrap_or(signature.len());
    let (head, arguments) = signature.split_at(head_length);

    // Text such as "my kernel (phase 2)" is no C++ signature.
    let is_prose = head.ends_with(' ');
    let is_bare_name = arguments.is_empty() && !head.contains("::");
    if is_prose || is_bare_name {
        return demangled;
    }

    let function = head.rsplit([' ', ':']).next()?;
    if function.is_empty() {
        return None;
    }

    if is_launcher(head)
        && let Some(operation) = operation_in(arguments)
    {
        return Some(format!("{operation} ({function})"));
    }
    Some(function.to_owned())
}

fn demangle(name: &str) -> Option<String> {
    if !name.starts_with(MANGLED_PREFIX) {
        return None;
    }
    cpp_demangle::Symbol::new(name).ok()?.demangle().ok()
}

fn is_launcher(qualified_name: &str) -> bool {
    // CUTLASS has both `Kernel` and `Kernel2`.
    let name = qualified_name.trim_end_matches('2');
    LAUNCHER_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// The first of a launcher's template arguments that looks like an operation.
fn operation_in(arguments: &str) -> Option<&str> {
    let is_in_path = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == ':';
    let paths = arguments
        .strip_prefix('<')?
        .split(|letter| !is_in_path(letter));

    let mut words = paths.filter_map(|path| path.rsplit(':').next());
    words.find(|word| looks_like_operation(word))
}

/// Numbers and types such as `float` or `uint32_t` do not.
fn looks_like_operation(word: &str) -> bool {
    word.len() >= SHORTEST_OPERATION
        && word.contains(|letter: char| letter == '_' || letter.is_uppercase())
        && !word.ends_with("_t")
        && !PLUMBING.iter().any(|plumbing| word.contains(plumbing))
}
