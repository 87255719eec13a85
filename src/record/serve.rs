//! The far end of `--remote`: records to stdout, and takes controls from stdin.

use std::io::{self, stdin, stdout};
use std::sync::mpsc::{Sender, channel};

use anyhow::Result;

use super::control::Control;
use super::host::wall_clock;
use super::news::News;
use super::plan::{CommandIo, RecordingPlan};
use super::produce::produce;
use super::remote::protocol::{self, LinkFrame, LinkMessage};
use crate::model::Ns;
use crate::store::encode;

/// Ends when stdin does, so a dropped link leaves no recorder behind.
pub fn serve(plan: RecordingPlan) -> io::Result<()> {
    protocol::greet(&mut stdout())?;

    let (sender, controls) = channel();
    std::thread::spawn(move || read_controls(&sender));

    let plan = RecordingPlan {
        command_io: CommandIo::Stderr,
        is_watched: true,
        ..plan
    };
    let last_message = match produce(&plan, controls, &mut send_news) {
        Ok(ending) => LinkMessage::Ended(ending.exit),
        Err(error) => LinkMessage::Failed(format!("{error:#}")),
    };
    send(&LinkFrame::Message(last_message))
}

fn read_controls(controls: &Sender<Control>) {
    let mut next_stop = Control::Stop;

    while let Ok(LinkFrame::Message(message)) = protocol::receive(&mut stdin().lock()) {
        let control = match message {
            LinkMessage::AwaitCommandAfterStop => {
                next_stop = Control::StopAndAwaitCommand;
                continue;
            }
            LinkMessage::Stop => std::mem::replace(&mut next_stop, Control::Stop),
            LinkMessage::Signal {
                number,
                asks_to_end,
            } => Control::Signal {
                number,
                has_reached_command: false,
                asks_to_end,
            },
            LinkMessage::Ping(sent) => match answer_ping(sent) {
                Ok(()) => continue,
                // The link is down.
                Err(_) => Control::Stop,
            },
            _ => continue,
        };

        // This fails only once the recorder has ended, when there is nothing left to control.
        let _ = controls.send(control);
    }
}

fn answer_ping(sent: Ns) -> io::Result<()> {
    let pong = LinkMessage::Pong {
        sent,
        remote: wall_clock(),
    };
    send(&LinkFrame::Message(pong))
}

fn send_news(news: News) -> Result<()> {
    let frame = match news {
        News::Chunk(chunk) => LinkFrame::Chunk(encode(&chunk, 0)?),
        News::Warning(text) => LinkFrame::Message(LinkMessage::Warning(text)),
        News::Status(text) => LinkFrame::Message(LinkMessage::Status(text)),
        News::ProcessDetails(details) => {
            LinkFrame::Message(LinkMessage::ProcessDetails(Box::new(details)))
        }
        News::FileClosed { .. } => return Ok(()),
    };
    Ok(send(&frame)?)
}

/// Two threads send, and the lock keeps their frames apart.
fn send(frame: &LinkFrame) -> io::Result<()> {
    protocol::send(&mut stdout().lock(), frame)
}
