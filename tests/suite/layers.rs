//! Imports run one way: between layers as docs/architecture.md draws them, and between files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};

/// A layer may import only those in earlier rows.
const LAYERS: [&[&str]; 14] = [
    &["model", "platform"],
    &["files", "text"],
    &["store"],
    &["import", "record", "simulate"],
    &["harmonize"],
    &["analysis"],
    &["wording"],
    &["query", "summary"],
    &["workspace"],
    &["lesson", "library"],
    &["scene"],
    &["export"],
    &["ui"],
    &["cli"],
];

/// The names from the crate's root, such as `["model", "time"]`.
type ModulePath = Vec<String>;

/// For each file, the other files that it imports from.
type Imports = BTreeMap<ModulePath, BTreeSet<ModulePath>>;

/// Collects the paths that one file names, outside its tests.
struct NamedPaths {
    /// The file's module, and then any inline modules that the visit is within.
    module: ModulePath,
    paths: Vec<ModulePath>,
}

impl NamedPaths {
    fn add(&mut self, segments: &[String]) {
        let mut path = self.module.clone();
        for segment in segments {
            match segment.as_str() {
                "crate" => path.clear(),
                "super" => path.truncate(path.len() - 1),
                "self" => {}
                _ => path.push(segment.clone()),
            }
        }
        self.paths.push(path);
    }

    fn add_use_tree(&mut self, prefix: &[String], tree: &syn::UseTree) {
        let joined = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();

        match tree {
            syn::UseTree::Path(path) => self.add_use_tree(&joined(&path.ident), &path.tree),
            syn::UseTree::Name(name) => self.add(&joined(&name.ident)),
            syn::UseTree::Rename(rename) => self.add(&joined(&rename.ident)),
            syn::UseTree::Glob(_) => self.add(prefix),
            syn::UseTree::Group(group) => {
                for item in &group.items {
                    self.add_use_tree(prefix, item);
                }
            }
        }
    }
}

impl Visit<'_> for NamedPaths {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use_tree(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        // A lone name is a variable or something imported already.
        if path.segments.len() > 1 {
            let segments: Vec<_> = path
                .segments
                .iter()
                .map(|part| part.ident.to_string())
                .collect();
            self.add(&segments);
        }
        visit::visit_path(self, path);
    }

    /// `pub(super)` and `pub(in …)` import nothing.
    fn visit_vis_restricted(&mut self, _: &syn::VisRestricted) {}

    fn visit_macro(&mut self, call: &syn::Macro) {
        let parser = Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated;
        for argument in call.parse_body_with(parser).unwrap_or_default() {
            self.visit_expr(&argument);
        }
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.ident == "tests" {
            return;
        }

        self.module.push(item.ident.to_string());
        visit::visit_item_mod(self, item);
        self.module.pop();
    }
}

/// The text of each file in `src/`, less the crate's roots and the files of tests.
fn source_files() -> BTreeMap<ModulePath, String> {
    let root = Path::new("src");

    let mut files = BTreeMap::new();
    for entry in walkdir::WalkDir::new(root) {
        let file = entry.unwrap().into_path();
        if file.is_dir() {
            continue;
        }

        let relative = file.strip_prefix(root).unwrap().with_extension("");
        let mut module: ModulePath = relative
            .iter()
            .map(|name| name.to_str().unwrap().into())
            .collect();
        module.retain(|name| name != "mod");

        let name = module.last().unwrap().as_str();
        if !["lib", "main", "testing", "tests"].contains(&name) {
            files.insert(module, std::fs::read_to_string(&file).unwrap());
        }
    }
    files
}

fn imports_by_file(files: &BTreeMap<ModulePath, String>) -> Imports {
    let mut imports = BTreeMap::new();

    for (module, text) in files {
        let mut named = NamedPaths {
            module: module.clone(),
            paths: Vec::new(),
        };
        named.visit_file(&syn::parse_file(text).unwrap());

        let mut imported = BTreeSet::new();
        for mut path in named.paths {
            while !path.is_empty() && !files.contains_key(&path) {
                path.pop();
            }
            if !path.is_empty() && path != *module {
                imported.insert(path);
            }
        }
        imports.insert(module.clone(), imported);
    }
    imports
}

fn rank_of(layer: &str) -> usize {
    let rank = LAYERS.iter().position(|row| row.contains(&layer));
    rank.unwrap_or_else(|| panic!("{layer} is in no layer"))
}

/// Each import from which other imports lead back to the importing file.
fn imports_in_circles(imports: &Imports) -> Vec<String> {
    let mut found = Vec::new();
    for (file, targets) in imports {
        for target in targets {
            if leads_to(imports, target, file) {
                found.push(describe(file, target));
            }
        }
    }
    found
}

fn leads_to(imports: &Imports, start: &ModulePath, goal: &ModulePath) -> bool {
    let mut seen = BTreeSet::new();
    let mut waiting = vec![start];

    while let Some(file) = waiting.pop() {
        if seen.insert(file) {
            waiting.extend(&imports[file]);
        }
    }
    seen.contains(goal)
}

fn describe(file: &ModulePath, target: &ModulePath) -> String {
    format!("{} imports {}", file.join("/"), target.join("/"))
}

#[test]
fn a_layer_imports_only_those_before_it() {
    let mut faults = Vec::new();

    for (file, imported) in imports_by_file(&source_files()) {
        for target in imported {
            if target[0] != file[0] && rank_of(&target[0]) >= rank_of(&file[0]) {
                faults.push(describe(&file, &target));
            }
        }
    }

    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let faults = imports_in_circles(&imports_by_file(&source_files()));

    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn only_the_window_knows_egui() {
    for (file, text) in source_files() {
        if file[0] != "ui" {
            assert!(!text.contains("egui::"), "{} uses egui", file.join("/"));
        }
    }
}

#[test]
fn a_circle_is_found_through_groups_parents_and_macros() {
    let mut files = BTreeMap::new();
    for (module, text) in [
        ("a", "mod b; pub use b::B;"),
        ("a/b", "use crate::{c::C, d};"),
        ("c", "fn c() { println!(\"{}\", super::a::B); }"),
        ("d", "#[cfg(test)] mod tests { use crate::a::B; }"),
    ] {
        files.insert(module.split('/').map(String::from).collect(), text.into());
    }

    assert_eq!(
        imports_in_circles(&imports_by_file(&files)),
        ["a imports a/b", "a/b imports c", "c imports a"]
    );
}
