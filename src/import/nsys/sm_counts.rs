//! The SM counts that reports of up to nsys 2021.1 leave out.
//!
//! Those reports give only the count that each process sees, which an MPS cap lowers. So this lists
//! the GPUs of that time that can have caps.

/// Each model is a GPU's whole name, or the part before a hyphen.
const SM_COUNTS: [(&str, u32); 17] = [
    ("Tesla V100", 80),
    ("Tesla V100S", 80),
    ("TITAN V", 80),
    ("Quadro GV100", 80),
    ("Tesla T4", 40),
    ("TITAN RTX", 72),
    ("Quadro RTX 5000", 48),
    ("Quadro RTX 6000", 72),
    ("Quadro RTX 8000", 72),
    ("GeForce RTX 2080 Ti", 68),
    ("A100", 108),
    ("A30", 56),
    ("A10", 72),
    ("A40", 84),
    ("RTX A5000", 64),
    ("RTX A6000", 84),
    ("GeForce RTX 3090", 82),
];

/// Gives nothing for a MIG instance, which has only some of its model's SMs.
pub fn sm_count_of(gpu_name: &str) -> Option<u32> {
    if gpu_name.contains(" MIG ") {
        return None;
    }

    let name = gpu_name.trim_start_matches("NVIDIA ");
    let model = name.split_once('-').map_or(name, |(model, _)| model);
    let (_, sm_count) = SM_COUNTS.iter().find(|(known, _)| *known == model)?;
    Some(*sm_count)
}

#[cfg(test)]
mod tests {
    use super::sm_count_of;

    #[test]
    fn only_the_very_model_has_a_count() {
        assert_eq!(sm_count_of("NVIDIA Tesla V100-SXM2-16GB"), Some(80));
        assert_eq!(sm_count_of("A100-SXM4-40GB MIG 1g.5gb"), None);
        assert_eq!(sm_count_of("GeForce RTX 3090 Ti"), None);
    }
}
