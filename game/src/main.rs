//! The `slipframe` command.

fn main() -> std::process::ExitCode {
    slipframe::run()
}
