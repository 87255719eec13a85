//! The options of a figure, which `render` and `compare` share. Like all flags, they are a promise.

use std::ops::RangeInclusive;

use clap::{Args, ValueEnum, value_parser};

use crate::scene::{FigureChoices, FigureOptions, LaneSelector, Renaming};

#[derive(Args)]
#[command(next_help_heading = "Picture")]
pub struct PictureArguments {
    /// In points. One column of a paper is about 240, and two are about 500
    #[arg(long, default_value_t = 1400, value_parser = value_parser!(u16).range(widened(FigureOptions::WIDTHS)))]
    pub width: u16,
    /// In points [default: as tall as the lanes]
    #[arg(long, value_parser = value_parser!(u16).range(widened(FigureOptions::HEIGHTS)))]
    pub height: Option<u16>,
    /// Pixels per point
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u8).range(widened(FigureOptions::PIXELS_PER_POINT)))]
    pub scale: u8,
    /// The colours
    #[arg(long, value_enum, default_value_t = ThemeName::Light)]
    pub theme: ThemeName,
    /// What the colours of kernels stand for [default: whichever tells most]
    #[arg(long, value_enum)]
    pub color_by: Option<ColorByName>,
    /// Label the ruler with the time of day
    #[arg(long)]
    pub wall_clock: bool,
    /// Open every process, counter group and stack of ranges
    #[arg(long, conflicts_with = "collapse")]
    pub expand: bool,
    /// Draw each process as one lane
    #[arg(long)]
    pub collapse: bool,
    /// Draw only this lane, process or GPU, by its label or as PROCESS/LANE. `kernels` names the lanes of kernels, and * is a wildcard. Can be repeated
    #[arg(long, value_name = "NAME")]
    lane: Vec<String>,
    /// Leave out this lane, process or GPU. Can be repeated
    #[arg(long, value_name = "NAME")]
    hide_lane: Vec<String>,
    /// Give a lane, process, GPU or run another label. Can be repeated
    #[arg(long, value_name = "OLD=NEW", value_parser = parse_renaming)]
    rename: Vec<Renaming>,
    /// The size of the labels [default: 12, or 8 in a figure narrower than 600]
    #[arg(long, value_name = "POINTS", value_parser = value_parser!(u8).range(widened(FigureOptions::TEXT_SIZES)))]
    text_size: Option<u8>,
    /// Leave out the legend
    #[arg(long)]
    no_legend: bool,
    /// Leave out the caption. It is still said if the data is simulated or approximate
    #[arg(long)]
    no_caption: bool,
    /// Add pids, threads, the evidence for verdicts, how to read the marks, and the names of files
    #[arg(long)]
    details: bool,
    /// Name the hosts, which are otherwise left out or numbered
    #[arg(long)]
    host_names: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ThemeName {
    Light,
    Dark,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ColorByName {
    Process,
    Category,
    Name,
    Stream,
}

impl PictureArguments {
    pub fn choices(&self) -> FigureChoices {
        FigureChoices {
            lanes: by_names(&self.lane),
            hidden_lanes: by_names(&self.hide_lane),
            renamings: self.rename.clone(),
            text_size: self.text_size,
            omits_legend: self.no_legend,
            omits_caption: self.no_caption,
            shows_details: self.details,
            shows_hosts: self.host_names,
        }
    }
}

fn by_names(names: &[String]) -> Vec<LaneSelector> {
    names.iter().cloned().map(LaneSelector::Name).collect()
}

/// clap takes the limits of any integer as `i64`.
fn widened<T: Into<i64>>(limits: RangeInclusive<T>) -> RangeInclusive<i64> {
    let (least, most) = limits.into_inner();
    least.into()..=most.into()
}

fn parse_renaming(text: &str) -> Result<Renaming, &'static str> {
    match text.split_once('=') {
        Some((old, new)) if !old.is_empty() && !new.trim().is_empty() => Ok(Renaming {
            old: LaneSelector::Name(old.to_owned()),
            new: new.to_owned(),
        }),
        _ => Err("write it as OLD=NEW, such as train.py=Training"),
    }
}
