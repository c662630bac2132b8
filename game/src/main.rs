//! The `slipframe` command.

// So that a double click opens no console.
#![windows_subsystem = "windows"]

fn main() -> std::process::ExitCode {
    slipframe::run()
}
