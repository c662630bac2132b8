//! Reads a window as a screen reader does, through AT-SPI on a desktop bus of its own.

use super::{Program, World, wait_until};
use std::process::Command;

/// Prints a line for each thing that has a name: a star if it has the focus, its role, name and description.
const READ: &str = "import pyatspi
def read(thing):
    star = '*' if thing.getState().contains(pyatspi.STATE_FOCUSED) else ''
    assert not star or thing.queryComponent().getExtents(pyatspi.WINDOW_COORDS).width > 0
    if thing.name:
        print(f'{star}{thing.getRoleName()}|{thing.name}|{thing.description}')
    for child in thing:
        read(child)
read(pyatspi.Registry.getDesktop(0))";

pub struct ScreenReader<'a> {
    world: &'a World,
    pub bus_address: String,
    _bus: Program,
}

impl World {
    /// Only for use inside `isolated`.
    pub fn screen_reader(&self) -> ScreenReader<'_> {
        let bus_address = format!("unix:path={}", self.path("bus").display());
        let mut daemon = self
            .command("dbus-daemon", &format!("--session --print-address --address={bus_address}"));
        daemon
            .env("XDG_RUNTIME_DIR", self.path(""))
            .env("GSETTINGS_BACKEND", "memory")
            .env_remove("DISPLAY");
        let bus = Program::start(&mut daemon);
        bus.wait_for_log("unix:");
        let reader = ScreenReader { world: self, bus_address, _bus: bus };
        let turn_on = "--session --print-reply --dest=org.a11y.Bus /org/a11y/bus \
            org.freedesktop.DBus.Properties.Set string:org.a11y.Status string:ScreenReaderEnabled variant:boolean:true";
        assert!(reader.command("dbus-send", turn_on).output().unwrap().status.success());
        reader
    }
}

impl ScreenReader<'_> {
    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = self.world.command(program, arguments);
        command.env("DBUS_SESSION_BUS_ADDRESS", &self.bus_address).env_remove("DISPLAY");
        command
    }

    /// Gives all that it reads, once that includes `words`.
    #[track_caller]
    pub fn wait_for(&self, words: &str) -> String {
        let mut read = String::new();
        wait_until(|| {
            // Debian's package is for Debian's own Python.
            let output = self.command("/usr/bin/python3", "-X utf8 -c").arg(READ).output().unwrap();
            let new = String::from_utf8_lossy(&output.stdout).into_owned();
            if new != read {
                println!("{new}{}", String::from_utf8_lossy(&output.stderr));
            }
            read = new;
            output.status.success() && read.contains(words)
        });
        read
    }
}
