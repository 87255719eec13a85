//! The lessons that are built into the program.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::format::Lesson;
use super::reading::parse_lesson;

const BUNDLED: [&str; 10] = [
    include_str!("../../assets/lessons/01-launch-time.toml"),
    include_str!("../../assets/lessons/02-time-slicing.toml"),
    include_str!("../../assets/lessons/03-small-kernels.toml"),
    include_str!("../../assets/lessons/04-caps-70-30.toml"),
    include_str!("../../assets/lessons/05-caps-70-70.toml"),
    include_str!("../../assets/lessons/06-no-gain.toml"),
    include_str!("../../assets/lessons/07-utilization.toml"),
    include_str!("../../assets/lessons/08-streams.toml"),
    include_str!("../../assets/lessons/09-partitions.toml"),
    include_str!("../../assets/lessons/10-missed-daemon.toml"),
];

/// The lessons in the order in which they are taught.
pub fn bundled() -> &'static [Arc<Lesson>] {
    static LESSONS: LazyLock<Vec<Arc<Lesson>>> = LazyLock::new(parse_all);
    &LESSONS
}

fn parse_all() -> Vec<Arc<Lesson>> {
    let mut lessons = Vec::new();
    for text in BUNDLED {
        // They show only samples, and so need no folder.
        match parse_lesson(text, Path::new("")) {
            Ok(lesson) => lessons.push(Arc::new(lesson)),
            Err(complaint) => log::warn!("a bundled lesson is left out: {complaint}"),
        }
    }
    lessons
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bundled_lesson_is_sound_and_asks_for_a_prediction() {
        for text in BUNDLED {
            let lesson = parse_lesson(text, Path::new("")).unwrap();
            let title = &lesson.title;

            let asks = lesson.steps.iter().any(|step| step.answer.is_some());
            assert!(asks, "{title} asks for no prediction");

            for step in &lesson.steps {
                assert!(step.point.is_some(), "a step of {title} points nowhere");
                assert!(step.view.is_some(), "a step of {title} sets no view");
            }
        }
    }
}
