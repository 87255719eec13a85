//! Imports run one way, as docs/architecture.md draws them.

const LAYERS: [&[&str]; 9] = [
    &["model"],
    &["store"],
    &["import", "record", "simulate"],
    &["harmonize"],
    &["analysis"],
    &["scene"],
    &["export", "trace"],
    &["ui"],
    &["cli"],
];

#[test]
fn a_layer_imports_only_those_before_it() {
    let rank = |name: &str| {
        LAYERS
            .iter()
            .position(|layer| layer.contains(&name))
            .unwrap_or_else(|| panic!("{name} is in no layer"))
    };
    let (root, import) = (
        concat!(env!("CARGO_MANIFEST_DIR"), "/src"),
        regex::Regex::new(r"\bcrate::(\w+)").unwrap(),
    );
    let mut checked = 0;
    for file in walkdir::WalkDir::new(root)
        .min_depth(2)
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file())
    {
        let own = file
            .path()
            .strip_prefix(root)
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap();
        let text = std::fs::read_to_string(file.path()).unwrap();
        for found in import.captures_iter(&text) {
            assert!(
                [own, "testing"].contains(&&found[1]) || rank(&found[1]) < rank(own),
                "{} imports {}",
                file.path().display(),
                &found[1]
            );
            checked += 1;
        }
        assert!(
            own == "ui" || !text.contains("egui::"),
            "{} uses egui",
            file.path().display()
        );
    }
    assert!(checked > 100);
}
