//! The CSV logs of `nvidia-smi --query-gpu`.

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
    let counters = &gpu["counters"];
    assert_eq!(
        column(counters, "kind"),
        json!(["gpu_util", "power", "memory_used"])
    );
    assert_eq!(column(counters, "samples"), json!([2, 2, 3]));
    assert_eq!(column(counters, "mean"), json!([50, 65.5, 2048]));
    assert_eq!(warnings(&summary, 0)[0], ("missing-value", 2));

    assert_eq!(gpu["kernel_count"], json!(null));
    assert_eq!(gpu["busy_ns"], json!(null));
    assert_eq!(sharing(&summary), ("none", "none"));
}

#[track_caller]
fn assert_reads_like_the_log(variant: impl AsRef<[u8]>) {
    assert_eq!(summary_of(variant)["gpus"], summary_of(LOG)["gpus"]);
}

#[test]
fn encoding_and_packing_change_nothing() {
    let windows_text = format!("\u{feff}{}", LOG.replace('\n', "\r\n"));
    assert_reads_like_the_log(windows_text);

    let marked = format!("\u{feff}{LOG}");
    let utf16: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_reads_like_the_log(utf16);

    assert_reads_like_the_log(gzip(LOG));
}

#[test]
fn a_spreadsheets_locale_changes_nothing() {
    let decimal_commas = LOG
        .replace(", ", ";")
        .replace(".25", ",25")
        .replace(".75", ",75");
    assert_reads_like_the_log(decimal_commas);

    let day_first = LOG.replace("2025/06/15", "15/06/2025");
    assert_reads_like_the_log(day_first);
}

#[test]
fn the_way_it_was_captured_changes_nothing() {
    let prompt = "$ nvidia-smi \
        --query-gpu=timestamp,name,utilization.gpu,power.draw,memory.used --format=csv";
    let copied_from_terminal = format!("{prompt}\n\n{LOG}^C\n");
    assert_reads_like_the_log(copied_from_terminal);

    let (header, rows) = LOG.split_once('\n').unwrap();
    let header_before_each_row: String = rows
        .lines()
        .map(|row| format!("{header}\n{row}\n"))
        .collect();
    assert_reads_like_the_log(header_before_each_row);

    let own_header = "timestamp,name,util_gpu_pct,power_w,memory_used_mib";
    let bare_rows = rows.replace(" %", "").replace(" W", "").replace(" MiB", "");
    assert_reads_like_the_log(format!("{own_header}\n{bare_rows}"));

    let cut_row = "2025/06/15 15:06:43.000, Synthetic GPU, 90 %, 70.00 W, 40";
    assert_reads_like_the_log(format!("{LOG}{cut_row}"));
}

#[test]
fn gpus_of_one_name_are_told_apart_by_row_order() {
    let mut log = String::from("timestamp, name, utilization.gpu [%]\n");
    for second in 0..4 {
        for gpu in 0..3 {
            let millisecond = 3 * gpu;
            log += &format!("2025/06/15 15:06:4{second}.00{millisecond}, Same, {gpu} %\n");
        }
    }

    let summary = summary_of(log);

    let gpus = summary["gpus"].as_array().unwrap();
    let utilizations = gpus.iter().map(|gpu| gpu["counters"][0].clone()).collect();
    assert_eq!(column(&utilizations, "mean"), json!([0, 1, 2]));
    assert_eq!(column(&utilizations, "samples"), json!([4, 4, 4]));
}

#[test]
fn a_log_without_times_says_what_it_assumes() {
    let summary = summary_of("index, utilization.gpu [%]\n0, 5 %\n1, 6 %\n0, 7 %\n1, 8 %\n");

    assert_eq!(summary["gpus"].as_array().unwrap().len(), 2);
    assert_eq!(warnings(&summary, 0), [("assumed-interval", 1)]);
}

#[test]
fn an_ambiguous_date_is_refused_with_its_line() {
    let folder = Folder::new();
    folder.write("log", LOG.replace("2025/06/15", "03/04/2025"));

    let complaint = folder.complaint("summary log", 1);

    assert_has(&[complaint], &["line 2 could be day first or month first"]);
}

#[test]
fn labels_are_no_counters_and_split_no_gpu() {
    let summary = summary_of(
        "index, name, driver_version, utilization.gpu [%]\n\
         0, Synthetic, 535.104, 5 %\n\
         0, Synthet?c, 535.104, 7 %\n",
    );

    assert_eq!(summary["gpus"].as_array().unwrap().len(), 1);
    assert_eq!(column(&summary["gpus"][0]["counters"], "mean"), json!([6]));
}

#[test]
fn a_damaged_stamp_costs_its_row() {
    let summary = summary_of(LOG.replacen("2025/06/15 15", "", 1));

    let memory_used = &summary["gpus"][0]["counters"][2];
    assert_eq!(memory_used["samples"], 2);
}

#[test]
fn a_clock_change_is_noticed() {
    let summary = summary_of(LOG.replace("15:06:42", "14:06:42"));

    assert!(warnings(&summary, 0).contains(&("clock-change", 1)));
}
