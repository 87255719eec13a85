//! The `gpulanes` program.

fn main() -> std::process::ExitCode {
    gpulanes::run()
}
