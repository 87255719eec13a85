//! The categories of kernels, by the bundled rules and by the user's.

use crate::fixtures::torch::*;
use crate::fixtures::*;

const RULES: &str = "[[rule]]\ncategory = \"Communication\"\ncontains = [\"HALO\"]\n\n\
    [[rule]]\ncategory = \"solver\"\ncontains = [\"sgemm\"]\n";

fn folder_with(names: &[&str]) -> Folder {
    let mut trace = Torch::new();
    for (name, start) in names.iter().zip((10..).step_by(10)) {
        trace.compute(name, start..start + 10);
    }
    trace.written()
}

fn categories(folder: &Folder, arguments: &str) -> Vec<String> {
    folder.query("SELECT category FROM kernels ORDER BY start_ns", arguments)
}

#[test]
fn the_bundled_rules_know_the_common_libraries() {
    let cases = [
        (
            "ncclDevKernel_AllGather_RING_LL(ncclDevKernelArgsStorage<4096ul>)",
            "communication",
        ),
        ("rccl_main_kernel", "communication"),
        ("nvshmemi_proxy_rma_entrypoint", "communication"),
        (
            "void deep_ep::intranode::dispatch<8>(int4*)",
            "communication",
        ),
        (
            "void vllm::cross_device_reduce_1stage<half, 4>(int)",
            "communication",
        ),
        ("ampere_sgemm_128x64_nn", "matrix"),
        (
            "void flash::flash_fwd_kernel<cutlass::half_t>(Params)",
            "attention",
        ),
        (
            "void at::native::vectorized_elementwise_kernel<4, AddFunctor<float>>(int)",
            "elementwise",
        ),
        ("triton_poi_fused_all_reduce_add_0", "elementwise"),
        ("void stencil(ncclComm*)", "other"),
    ];

    let folder = folder_with(&cases.map(|(name, _)| name));

    assert_eq!(
        categories(&folder, "a"),
        cases.map(|(_, category)| category)
    );
}

#[test]
fn the_users_rules_go_first_and_count_for_communication_time() {
    let folder = folder_with(&["halo_exchange", "ampere_sgemm", "other_gemm"]);
    folder.write(".config/gpulanes/categories.toml", RULES);

    assert_eq!(
        categories(&folder, "a"),
        ["communication", "solver", "matrix"]
    );
    assert_eq!(
        folder.summary("a")["gpus"][0]["processes"][0]["communication_ns"],
        10
    );
}

#[test]
fn rules_as_notepad_saves_them_are_read() {
    let folder = folder_with(&["halo_exchange"]);
    let text = format!("\u{feff}{}", RULES.replace('\n', "\r\n"));
    folder.write(
        "rules",
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );

    assert_eq!(
        categories(&folder, "a --categories rules"),
        ["communication"]
    );
}

#[test]
fn bad_rules_are_refused_with_their_file_and_the_right_form() {
    let folder = folder_with(&["k"]);
    folder.write("typo.toml", RULES.replace("contains", "contain"));

    let complaint = folder.complaint("kernels a --categories typo.toml", 1);

    assert!(
        complaint.contains("typo.toml") && complaint.contains("`contains = [\"TEXT\"]`"),
        "{complaint}"
    );
}
