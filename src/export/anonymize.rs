//! Takes host names, user names, paths and command lines out of what is sent.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

use super::Export;
use crate::harmonize::family_name;
use crate::model::{MpsEvent, Source};

fn literal(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a valid literal")
}

static HOME: LazyLock<Regex> =
    LazyLock::new(|| literal(r"(?:/home|/users|[/\\]Users|/u|/scratch)[/\\]([\w.-]{3,})"));
/// The folders of a path that starts at a root, or ends in a file with an extension. `H2D/D2H` is no path.
static FOLDERS: LazyLock<Regex> = LazyLock::new(|| {
    literal(
        r#"(?:(?:\b[A-Za-z]:|~|\B\.{1,3}|\B)[/\\](?:[^\s/\\"'<>|,;]+(?: [^\s/\\"'<>|,;]+){0,3}[/\\])+)|(?:[^\s/\\"'<>|=(]+[/\\])+(?<file>[\w-]+\.[A-Za-z]\w{0,9}\b)"#,
    )
});

struct Scrubber {
    /// What each host and user is called instead.
    aliases: BTreeMap<String, String>,
    names: Option<Regex>,
    /// For each scrubbed event name, the names that became it.
    origins: BTreeMap<String, BTreeMap<String, usize>>,
}

/// A process may have made its command line its name, and nvidia-smi cuts paths at their start.
fn program_of(command: &str) -> Option<&str> {
    let (mut words, slashes) = (command.split_whitespace(), ['/', '\\']);
    let first = words.next()?;
    let more =
        words.take_while(|word| first.contains(slashes) && !word.starts_with(['-', '/', '~', '.']));
    more.filter(|word| word.contains(slashes))
        .last()
        .unwrap_or(first)
        .rsplit(slashes)
        .next()
}

/// Gives equal things equal numbers, from 1.
fn number_of<T: Ord>(numbers: &mut BTreeMap<T, usize>, thing: T) -> usize {
    let next = numbers.len() + 1;
    *numbers.entry(thing).or_insert(next)
}

impl Export {
    pub fn anonymize(&mut self) {
        let mut scrubber = Scrubber::new(self.sources.values().map(|source| &**source));
        let (mut families, mut folders, mut users, mut runs) = Default::default();
        for (number, shared) in (1..).zip(self.sources.values_mut()) {
            let source = Arc::make_mut(shared);
            // Folders and the names of MPS logs say which logs belong together.
            let folder = number_of(&mut folders, source.path.parent().map(PathBuf::from));
            let name = match source.mps_records.is_empty() {
                true => format!("source-{number}"),
                false => format!(
                    "mps-{}.log.{number}",
                    number_of(&mut families, family_name(source))
                ),
            };
            (source.path, source.saved_in) =
                (PathBuf::from(format!("folder-{folder}")).join(name), None);
            for record in &mut source.mps_records {
                match &mut record.event {
                    MpsEvent::ClientArrived {
                        user: Some(user), ..
                    }
                    | MpsEvent::ServerSpawnedFor { user } => {
                        *user = number_of(&mut users, *user) as u64
                    }
                    MpsEvent::Fault(text) => scrubber.scrub(text),
                    _ => {}
                }
            }
            scrubber.scrub_source(source);
        }
        self.declarations
            .runs
            .values_mut()
            .for_each(|run| *run = format!("run-{}", number_of(&mut runs, run.clone())));
        let marker = self
            .declarations
            .comparison
            .iter_mut()
            .flat_map(|comparison| &mut comparison.marker);
        self.lanes
            .notes
            .iter_mut()
            .map(|note| &mut note.text)
            .chain(marker)
            .for_each(|text| scrubber.scrub(text));
    }
}

impl Scrubber {
    fn new<'a>(sources: impl Iterator<Item = &'a Source>) -> Self {
        let (mut aliases, mut hosts, mut users) =
            (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        for source in sources {
            for host in source.host.iter().chain(
                source
                    .observed
                    .remote_clock
                    .as_ref()
                    .map(|clock| &clock.watcher),
            ) {
                let alias = format!("host-{}", number_of(&mut hosts, host));
                aliases
                    .entry(host.split('.').next().unwrap_or(host).to_owned())
                    .or_insert(alias.clone());
                aliases.insert(host.clone(), alias);
            }
            let path = std::path::absolute(&source.path)
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let named = source
                .processes
                .iter()
                .flat_map(|process| &process.name)
                .chain(source.holder_names.values())
                .chain(&source.observed.command)
                .map(String::as_str);
            for home in source
                .names
                .all()
                .chain(named)
                .chain([&*path])
                .flat_map(|text| HOME.captures_iter(text))
            {
                aliases.entry(home[1].to_owned()).or_insert(format!(
                    "user-{}",
                    number_of(&mut users, home[1].to_owned())
                ));
            }
        }
        // The longest first, so that a domain goes with its host.
        let known: Vec<_> = aliases
            .keys()
            .rev()
            .filter(|name| name.len() >= 3)
            .map(|name| regex::escape(name))
            .collect();
        let names = (!known.is_empty())
            .then(|| {
                regex::RegexBuilder::new(&known.join("|"))
                    .size_limit(1 << 30)
                    .build()
                    .ok()
            })
            .flatten();
        Self {
            aliases,
            names,
            origins: BTreeMap::new(),
        }
    }

    fn scrubbed(&self, text: &str) -> String {
        let named = self.names.as_ref().map_or(text.into(), |names| {
            names.replace_all(text, |found: &Captures| {
                // Only a whole word is the name, though `_` does not join it to the next.
                let whole = found.get_match();
                let is_joined = text[..whole.start()].ends_with(char::is_alphanumeric)
                    || text[whole.end()..].starts_with(char::is_alphanumeric);
                if is_joined {
                    found[0].to_owned()
                } else {
                    self.aliases[&found[0]].clone()
                }
            })
        });
        FOLDERS.replace_all(&named, "$file").into_owned()
    }

    fn scrub(&self, text: &mut String) {
        *text = self.scrubbed(text);
    }

    /// Events whose names differ only in their folders must not be counted as one.
    fn distinct(&mut self, name: &str) -> String {
        let scrubbed = self.scrubbed(name);
        match number_of(
            self.origins.entry(scrubbed.clone()).or_default(),
            name.to_owned(),
        ) {
            1 => scrubbed,
            number => format!("{scrubbed} #{number}"),
        }
    }

    fn scrub_source(&mut self, source: &mut Source) {
        let observed = &mut source.observed;
        (observed.command, source.scenario) = (None, None);
        observed.series_off = observed
            .series_off
            .iter()
            .map(|line| self.scrubbed(line))
            .collect();
        for host in source.host.iter_mut().chain(
            observed
                .remote_clock
                .as_mut()
                .map(|clock| &mut clock.watcher),
        ) {
            *host = self.aliases[host].clone();
        }
        source.warnings = source.warnings.anonymized();
        for process in &mut source.processes {
            process.name = process
                .name
                .as_deref()
                .and_then(program_of)
                .map(|name| self.scrubbed(name));
            process
                .thread_names
                .values_mut()
                .for_each(|name| self.scrub(name));
        }
        for name in source.holder_names.values_mut() {
            *name = self.scrubbed(program_of(name).unwrap_or_default());
        }
        let servers = observed
            .servers
            .values_mut()
            .flat_map(|server| server.settings.iter_mut().chain(&mut server.faults))
            .map(|entry| &mut entry.1);
        let partitions = observed
            .partitions
            .values_mut()
            .flat_map(|partition| &mut partition.name);
        servers
            .chain(partitions)
            .chain(
                source
                    .counters
                    .iter_mut()
                    .map(|counter| &mut counter.info.name),
            )
            .for_each(|text| self.scrub(text));
        source.names = source.names.rewritten(|name| self.distinct(name));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_keeps_only_its_programs_name() {
        for command in [
            "...me/someone/env/run",
            "build/run",
            r"C:\My Big Project\run",
            "run data/secret",
            "/bin/run --in a/b",
            "/bin/run /a/b",
        ] {
            assert_eq!(program_of(command), Some("run"), "{command}");
        }
    }

    #[test]
    fn events_that_differ_only_in_their_folders_stay_apart() {
        let mut scrubber = Scrubber::new([].into_iter());
        let names = [
            "/encoder/0/MatMul",
            "/encoder/1/MatMul",
            "/encoder/0/MatMul",
        ]
        .map(|name| scrubber.distinct(name));
        assert_eq!(names, ["MatMul", "MatMul #2", "MatMul"]);
    }

    #[test]
    fn paths_lose_their_folders_and_other_slashes_stay() {
        let source = Source {
            host: Some("node7.example.org".into()),
            path: "/home/someone/a".into(),
            ..Source::default()
        };
        let scrubber = Scrubber::new([&source].into_iter());
        for (text, expected) in [
            (
                "/home/someone/my project/train.py(12): step",
                "train.py(12): step",
            ),
            (r"C:\Users\other\net.py(1): f", "net.py(1): f"),
            (
                "load /data/set/part, torch/nn/module.py(3)",
                "load part, module.py(3)",
            ),
            (
                "someone_run on node7 and node7.example.org, not node77",
                "user-1_run on host-1 and host-1, not node77",
            ),
            (
                "read ../runs/data in /mnt/My Big Project/net.py",
                "read data in net.py",
            ),
            (
                "H2D/D2H at 5 MB/s, operator/(a, b)",
                "H2D/D2H at 5 MB/s, operator/(a, b)",
            ),
        ] {
            assert_eq!(scrubber.scrubbed(text), expected);
        }
    }
}
