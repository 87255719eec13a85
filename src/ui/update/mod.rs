//! The one place where the window's state changes, and where its parts are coordinated.
//!
//! There are two ways in. `WindowState::apply` carries out what the user did, and
//! `WindowState::refresh` takes in what background work has finished. Each file adds the methods
//! for one subject.

mod apply;
mod assigning;
mod command_outcome;
mod confirming;
mod ended_recording;
mod exporting;
mod left_commands;
mod lesson_view;
mod linking;
mod live_edge;
mod moving;
mod new_analysis;
mod notes;
mod opening;
mod presenting;
mod recording;
mod refresh;
mod saving;
mod scrolling_back;
mod selecting;
mod sm_map;
mod sweeping;
mod tab_text;
mod teaching;
mod undoing;
