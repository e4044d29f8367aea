//! The `mvflow` program.

fn main() -> std::process::ExitCode {
    mvflow_cli::run(std::env::args_os()).into()
}
