//! What `packaging/archive` makes for each platform, from programs that only say their names.

use crate::harness::{World, in_repository};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

const PROGRAMS: [&str; 4] =
    ["slipframe", "slipframe-lab", "slipframe-signaling", "slipframe-league"];

#[track_caller]
fn output_of(world: &World, program: impl AsRef<Path>, arguments: &str) -> String {
    let output = world.command(program, arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// Gives the unpacked folder's name, once every program in it has run.
fn pack_and_unpack(world: &World, platform: &str, suffix: &str, unpack: [&str; 2]) -> String {
    for program in PROGRAMS {
        let path = world.path(&format!("{program}{suffix}"));
        std::fs::write(&path, format!("#!/bin/sh\necho {program}\n")).unwrap();
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }
    let archive =
        output_of(world, in_repository("packaging/archive"), &format!("{platform} 1.2.3 . out"));
    output_of(world, unpack[0], &format!("{} {archive}", unpack[1]));
    let folder = format!("slipframe-1.2.3-{platform}");
    for program in PROGRAMS {
        assert_eq!(
            output_of(world, world.path(&format!("{folder}/{program}{suffix}")), ""),
            program
        );
    }
    folder
}

#[test]
fn windows_gets_a_zip() {
    pack_and_unpack(&World::new(), "x86_64-pc-windows-gnu", ".exe", ["unzip", "-q"]);
}

#[test]
fn linux_gets_a_valid_desktop_entry_that_installs() {
    let world = World::new();
    let folder = pack_and_unpack(&world, "x86_64-unknown-linux-gnu", "", ["tar", "-xzf"]);
    output_of(&world, world.path(&format!("{folder}/install")), "");
    let entry = ".local/share/applications/slipframe.desktop";
    assert_eq!(output_of(&world, "desktop-file-validate", entry), "");
    let program = output_of(&world, "sed", &format!("-n s/^Exec=//p {entry}"));
    assert_eq!(output_of(&world, program.trim_matches('"'), ""), "slipframe");
    assert!(world.path(".local/share/icons/hicolor/scalable/apps/slipframe.svg").exists());
}

#[test]
fn macos_gets_a_bundle_that_holds_what_its_property_list_names() {
    let world = World::new();
    let folder = pack_and_unpack(&world, "aarch64-apple-darwin", "", ["tar", "-xzf"]);
    let contents = format!("{folder}/Slipframe.app/Contents");
    let value = |key: &str| {
        let read = format!(
            "print(__import__('plistlib').load(open('{contents}/Info.plist','rb'))['{key}'])"
        );
        output_of(&world, "python3", &format!("-c {read}"))
    };
    assert_eq!(value("CFBundleVersion"), "1.2.3");
    for (place, key) in [("MacOS", "CFBundleExecutable"), ("Resources", "CFBundleIconFile")] {
        assert!(world.path(&format!("{contents}/{place}/{}", value(key))).is_file(), "{key}");
    }
}
