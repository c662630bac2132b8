//! The signaling server as a command.

fn main() -> std::process::ExitCode {
    slipframe_signaling::run_command()
}
