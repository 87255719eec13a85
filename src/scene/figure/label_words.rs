//! What the label of each lane says in a figure.

use std::collections::BTreeMap;

use super::names::Names;
use super::verdicts::ShownVerdict;
use crate::analysis::Verdict;
use crate::harmonize::{GpuId, Membership, Process, ProcessId};
use crate::model::{Evidence, HyperQueueTask, LaneKey, TrackKind};
use crate::scene::badges::{untraced_text, verdict_color};
use crate::scene::coloring::Coloring;
use crate::scene::content::scale_label;
use crate::scene::data::Scene;
use crate::scene::lanes::{Content, Lane};
use crate::scene::paint::Color;
use crate::scene::scale::ScaleLabel;
use crate::text::{LIKELY, SEPARATOR, quantity};

/// The number of that lane's [`LaneKey::Plot`].
const SM_DEMAND: u16 = 1;

pub struct LabelWords {
    pub title: String,
    pub subtitle: String,
    pub scale: Option<ScaleLabel>,
    /// A heading that draws nothing over time has the whole width, and room for badges.
    pub has_whole_width: bool,
    pub badges: Vec<Badge>,
}

pub struct Badge {
    pub text: String,
    pub color: Color,
}

/// Lanes with the same of these have one title under one heading.
type TitleInPlace<'a> = (GpuId, Option<ProcessId>, &'a str);

pub struct LabelWriter<'a> {
    scene: &'a Scene<'a>,
    names: &'a Names<'a>,
    shows_details: bool,
    title_counts: BTreeMap<TitleInPlace<'a>, usize>,
}

impl<'a> LabelWriter<'a> {
    pub fn new(scene: &'a Scene<'a>, names: &'a Names<'a>, shows_details: bool) -> Self {
        let mut title_counts = BTreeMap::new();
        for lane in scene.lanes.all() {
            *title_counts.entry(title_in_place(lane)).or_default() += 1;
        }

        Self {
            scene,
            names,
            shows_details,
            title_counts,
        }
    }

    /// `verdict` is that of the lane's GPU.
    pub fn words(&self, lane: &Lane, verdict: &ShownVerdict) -> LabelWords {
        let process = self.scene.process_of(lane);
        let has_band = process.is_some_and(|it| !it.has_events() || it.worker.is_some());
        let shows_activity = lane.shows_merged_activity(self.scene.analysis);

        let mut words = LabelWords {
            title: self.names.title(lane),
            subtitle: self.names.hosts.numbered_in(&self.subtitle(lane)),
            scale: scale_label(self.scene, lane),
            has_whole_width: lane.is_heading() && !has_band && !shows_activity,
            badges: Vec::new(),
        };

        match (lane.content, process) {
            (Content::Gpu, _) => words.badges = self.gpu_badges(lane, &words.title, verdict),
            (Content::Process, Some(process)) if words.has_whole_width => {
                words.badges = self.process_badges(lane, process);
            }
            (Content::Process, Some(process)) if shows_activity => {
                add_part(&mut words.subtitle, &brief_standing(process));
            }
            _ => {}
        }

        if !words.has_whole_width {
            for badge in words.badges.drain(..) {
                add_part(&mut words.subtitle, &badge.text);
            }
        }
        words
    }

    /// Without details, it has only what the lane would be misread without.
    fn subtitle(&self, lane: &Lane) -> String {
        if lane.content == Content::Gpu {
            let gpu = &self.scene.timeline().gpus[lane.gpu];
            return self.names.hosts.gpu_subtitle(gpu);
        }

        let process = self.scene.process_of(lane);
        if let (Content::Process, Some(process)) = (lane.content, process) {
            return self.process_subtitle(lane, process);
        }
        if matches!(lane.content, Content::Counters(Some(_))) {
            return String::new();
        }

        if let Some(subtitle) = self.subtitle_of_turns(lane) {
            return subtitle;
        }

        let has_namesake = self.title_counts.get(&title_in_place(lane)) > Some(&1);
        if self.shows_details || has_namesake || self.needs_subtitle(lane) {
            return lane.subtitle.clone();
        }

        match lane.key {
            LaneKey::Plot(SM_DEMAND, ..) => "estimated".into(),
            LaneKey::Busy(_) => self.marks_of_time_busy(lane).into(),
            _ => String::new(),
        }
    }

    /// Names the process whose turns the lane has, where one is known.
    fn subtitle_of_turns(&self, lane: &Lane) -> Option<String> {
        let Content::Track(track) = lane.content else {
            return None;
        };
        let gpu = &self.scene.timeline().gpus[lane.gpu];
        let holder = &gpu.processes[gpu.owner_of_turns(track)?];

        // The turns of an untraced process are below its own heading.
        let mut subtitle = String::new();
        if lane.process.is_none() {
            subtitle = self.names.process_title(gpu, holder);
            if holder.turns.evidence == Evidence::Inferred {
                subtitle = format!("{LIKELY} {subtitle}");
            }
        }

        let contexts = &holder.turns.tracks;
        if self.shows_details {
            add_part(&mut subtitle, &lane.subtitle);
        } else if contexts.len() > 1 {
            let number = contexts.iter().filter(|&&other| other <= track).count();
            add_part(&mut subtitle, &format!("context {number}"));
        }
        Some(subtitle)
    }

    fn needs_subtitle(&self, lane: &Lane) -> bool {
        match lane.content {
            Content::Track(track) => matches!(
                self.scene.timeline().track(track).key.kind,
                TrackKind::Work(_) | TrackKind::Turns { .. }
            ),
            _ => matches!(lane.key, LaneKey::Sharing(_)),
        }
    }

    fn marks_of_time_busy(&self, lane: &Lane) -> &'static str {
        let owner = self.scene.owner_of(lane);
        let activity = owner.activity();

        match (activity.has_work(), owner.has_driver_samples()) {
            (true, true) => "line: sampled",
            (false, _) => "sampled",
            (true, false) if activity.neighbour_turns.is_empty() => "",
            (true, false) => "faint: untraced",
        }
    }

    fn process_subtitle(&self, lane: &Lane, process: &Process) -> String {
        if process.worker.is_some() {
            return lane.subtitle.clone();
        }

        let mut subtitle = String::new();
        if let Some(rank) = process.rank {
            subtitle = format!("rank {rank}");
        }
        if self.shows_details
            && let Some(pid) = process.pid
            && !self.names.title(lane).ends_with(&format!(" {pid}"))
        {
            add_part(&mut subtitle, &format!("pid {pid}"));
        }
        subtitle
    }

    fn gpu_badges(&self, lane: &Lane, title: &str, verdict: &ShownVerdict) -> Vec<Badge> {
        let theme = self.scene.theme;
        let owner = self.scene.owner_of(lane);
        let gpu = owner.gpu();

        let mut badges = Vec::new();
        let mut add = |text: String, color| badges.push(Badge { text, color });

        // No new name may hide this.
        if gpu.info.is_simulated && !title.to_lowercase().contains("simulated") {
            add("simulated".into(), theme.warning);
        }

        let only_pauses = verdict.sharing.verdict == Verdict::None && owner.activity().has_work();
        if !gpu.holds_workers() && !only_pauses {
            let color = verdict_color(theme, &verdict.sharing);
            add(verdict.sharing.text(), color);
        }
        if let Some(profile) = gpu.info.mig_profile() {
            add(format!("MIG {profile}"), theme.accent);
        }
        badges
    }

    fn process_badges(&self, lane: &Lane, process: &Process) -> Vec<Badge> {
        let Scene {
            analysis,
            settings,
            theme,
            ..
        } = *self.scene;
        let owner = self.scene.owner_of(lane);

        let color = if Coloring::new(analysis, settings, theme).tells_processes_apart() {
            theme.process(settings, process.key)
        } else {
            theme.weak
        };

        let mut texts = Vec::new();
        if process.is_untraced_neighbour {
            texts.push(untraced_text(owner));
        }
        texts.extend(process.membership.text(&owner.gpu().info));
        texts.extend(process.task.and_then(HyperQueueTask::fraction_text));
        texts
            .into_iter()
            .map(|text| Badge { text, color })
            .collect()
    }
}

fn title_in_place(lane: &Lane) -> TitleInPlace<'_> {
    (lane.gpu, lane.process, &lane.title)
}

/// What its badges would say, for a process that is drawn as one lane.
fn brief_standing(process: &Process) -> String {
    if process.is_untraced_neighbour {
        return "not traced".into();
    }

    let (standing, evidence) = match &process.membership {
        Membership::Unknown => return String::new(),
        Membership::Outside { evidence, .. } => ("not in MPS".to_owned(), *evidence),
        Membership::Client(client) => {
            let partition_sms = client.partition.and_then(|partition| partition.sm_count);
            match (client.cap, partition_sms) {
                (Some(cap), _) => (format!("cap {}", quantity(cap.percent, "%")), cap.evidence),
                (None, Some(sms)) => (format!("{sms} SMs"), client.evidence),
                (None, None) => ("MPS".to_owned(), client.evidence),
            }
        }
    };

    match evidence {
        Evidence::Inferred => format!("{LIKELY} {standing}"),
        _ => standing,
    }
}

fn add_part(subtitle: &mut String, part: &str) {
    if !subtitle.is_empty() && !part.is_empty() {
        subtitle.push_str(SEPARATOR);
    }
    subtitle.push_str(part);
}
