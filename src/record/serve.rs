//! The far end of `--remote`: records to stdout, and takes orders from stdin.

use std::io::{self, stdin, stdout};
use std::sync::mpsc::channel;

use super::link::{self, Frame, Line};
use super::{CommandIo, Control, News, Plan, produce, wall_clock};
use crate::store::encode;

/// Ends when stdin does, so a dropped link leaves no recorder behind.
pub fn serve(plan: Plan) -> io::Result<()> {
    let send = |frame| link::send(&mut stdout().lock(), &frame);
    link::greet(&mut stdout())?;
    let (orders, controls) = channel();
    std::thread::spawn(move || {
        while let Ok(Frame::Line(line)) = link::receive(&mut stdin().lock()) {
            let order = match line {
                Line::Stop => Control::Stop,
                Line::Signal {
                    number,
                    asks_to_end,
                } => Control::Signal {
                    number,
                    has_reached_command: false,
                    asks_to_end,
                },
                Line::Ping(sent)
                    if send(Frame::Line(Line::Pong {
                        sent,
                        remote: wall_clock(),
                    }))
                    .is_err() =>
                {
                    Control::Stop
                }
                _ => continue,
            };
            let _ = orders.send(order);
        }
    });
    let plan = Plan {
        command_io: CommandIo::Stderr,
        is_watched: true,
        ..plan
    };
    let outcome = produce(&plan, controls, &mut |news| {
        Ok(send(match news {
            News::Chunk(chunk) => Frame::Chunk(encode(&chunk, 0)?),
            News::Warning(text) => Frame::Line(Line::Warning(text)),
            News::Status(text) => Frame::Line(Line::Status(text)),
        })?)
    });
    send(Frame::Line(outcome.map_or_else(
        |error| Line::Failed(format!("{error:#}")),
        |ending| Line::Ended(ending.exit),
    )))
}
