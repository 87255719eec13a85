use serde_json::json;

use crate::fixtures::*;

pub const LOG: &str = "\
timestamp, name, utilization.gpu [%], power.draw [W], memory.used [MiB]
2025/06/15 15:06:40.000, Synthetic GPU, 10 %, 60.25 W, 1024 MiB
2025/06/15 15:06:41.000, Synthetic GPU, [N/A], 70.75 W, 1024 MiB
2025/06/15 15:06:42.000, Synthetic GPU, 90 %, [Not Supported], 4096 MiB
";

#[test]
fn missing_values_are_not_zeros() {
    let summary = summary_of(LOG);
    let gpu = &summary["gpus"][0];
    assert_eq!(
        column(&gpu["counters"], "kind"),
        json!(["gpu_util", "power", "memory_used"])
    );
    assert_eq!(
        (
            column(&gpu["counters"], "samples"),
            column(&gpu["counters"], "mean")
        ),
        (json!([2, 2, 3]), json!([50, 65.5, 2048]))
    );
    assert_eq!(
        (&gpu["kernel_count"], &gpu["busy_ns"], sharing(&summary)),
        (&json!(null), &json!(null), ("none", "none"))
    );
    assert_eq!(warnings(&summary, 0)[0], ("missing-value", 2));
}

#[test]
fn the_way_it_was_saved_changes_nothing() {
    let (header, rows) = LOG.split_once('\n').unwrap();
    let bare_rows = rows.replace(" %", "").replace(" W", "").replace(" MiB", "");
    let variants: [Vec<u8>; 9] = [
        format!("\u{feff}{}", LOG.replace('\n', "\r\n")).into(),
        format!("\u{feff}{LOG}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        LOG.replace(", ", ";").replace(".25", ",25").replace(".75", ",75").into(),
        LOG.replace("2025/06/15", "15/06/2025").into(),
        format!(
            "$ nvidia-smi --query-gpu=timestamp,name,utilization.gpu,power.draw,memory.used --format=csv\n\n{LOG}^C\n"
        )
        .into(),
        rows.lines().map(|row| format!("{header}\n{row}\n")).collect::<String>().into(),
        format!("timestamp,name,util_gpu_pct,power_w,memory_used_mib\n{bare_rows}").into(),
        format!("{LOG}2025/06/15 15:06:43.000, Synthetic GPU, 90 %, 70.00 W, 40").into(),
        gzip(LOG),
    ];
    let expected = summary_of(LOG)["gpus"].clone();
    for (index, variant) in variants.iter().enumerate() {
        assert_eq!(summary_of(variant)["gpus"], expected, "variant {index}");
    }
}

#[test]
fn gpus_of_one_name_are_told_apart_by_row_order() {
    let rows = (0..4).flat_map(|second| {
        (0..3).map(move |gpu| format!("2025/06/15 15:06:4{second}.00{}, Same, {gpu} %\n", 3 * gpu))
    });
    let summary = summary_of(format!(
        "timestamp, name, utilization.gpu [%]\n{}",
        rows.collect::<String>()
    ));
    let firsts: serde_json::Value = summary["gpus"]
        .as_array()
        .unwrap()
        .iter()
        .map(|gpu| gpu["counters"][0].clone())
        .collect();
    assert_eq!(
        (column(&firsts, "mean"), column(&firsts, "samples")),
        (json!([0, 1, 2]), json!([4, 4, 4]))
    );
}

#[test]
fn a_log_without_times_says_what_it_assumes() {
    let summary = summary_of("index, utilization.gpu [%]\n0, 5 %\n1, 6 %\n0, 7 %\n1, 8 %\n");
    assert_eq!(
        (
            summary["gpus"].as_array().unwrap().len(),
            warnings(&summary, 0)
        ),
        (2, vec![("assumed-interval", 1)])
    );
}

#[test]
fn an_ambiguous_date_is_refused_with_its_line() {
    let complaint = Folder::new()
        .write("log", LOG.replace("2025/06/15", "03/04/2025"))
        .complaint("summary log", 1);
    assert!(
        complaint.contains("line 2 could be day first or month first"),
        "{complaint}"
    );
}

#[test]
fn labels_are_no_counters_and_split_no_gpu() {
    let summary = summary_of(
        "index, name, driver_version, utilization.gpu [%]\n0, Synthetic, 535.104, 5 %\n0, Synthet?c, 535.104, 7 %\n",
    );
    assert_eq!(summary["gpus"].as_array().unwrap().len(), 1);
    assert_eq!(column(&summary["gpus"][0]["counters"], "mean"), json!([6]));
}

#[test]
fn a_damaged_stamp_costs_its_row_and_a_clock_change_is_noticed() {
    assert_eq!(
        summary_of(LOG.replacen("2025/06/15 15", "", 1))["gpus"][0]["counters"][2]["samples"],
        2
    );
    assert!(
        warnings(&summary_of(LOG.replace("15:06:42", "14:06:42")), 0)
            .contains(&("clock-change", 1))
    );
}
