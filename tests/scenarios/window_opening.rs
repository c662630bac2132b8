//! A circuit from outside the tracks folder, by the system's file dialog and by a paste.

use crate::harness::{Window, World, isolated, wait_until};

const LAP: &str = include_str!("../cases/tracks/lap.kml");

/// With no desktop portal, the dialog is zenity's. It drops keys while it is busy, so the path is
/// read back, and Enter is pressed until it closes.
fn choose_in_dialog(window: &Window, path: &str, effect: &str) {
    let dialog = "search --onlyvisible --class zenity";
    window.xdotool("search --sync --onlyvisible --class zenity windowfocus --sync");
    window.xdotool("key ctrl+l");
    wait_until(|| {
        window.xdotool(&format!("sleep 0.5 key ctrl+a type --delay 30 {path}"));
        window.xdotool("sleep 0.5 key ctrl+a ctrl+c sleep 0.5 key End");
        window.try_run("xclip", "-selection clipboard -out").is_some_and(|typed| typed == path)
    });
    wait_until(|| {
        window.xdotool("key Return");
        (0..50).any(|_| {
            window.xdotool("sleep 0.1");
            window.try_run("xdotool", dialog).is_none()
        })
    });
    window.game.wait_for_log(effect);
    window.manage("windowfocus --sync");
}

/// Drives off from the set-up, and gives the name of the track and the replay's file.
fn drive_off(world: &World, window: &Window) -> (String, String) {
    window.go_to("Start");
    window.send("key Return keydown Up", "race starts");
    let newest = || world.replays_in("ada", "replays").pop().unwrap();
    let has_moved = || {
        let has_file = world.kept_by("ada", "replays").read_dir().is_ok_and(|it| it.count() > 0);
        has_file
            && newest()
                .states()
                .last()
                .is_some_and(|state| state.car(0).speed().to_num::<f64>() > 15.0)
    };
    wait_until(has_moved);
    let file = world.kept_by("ada", "replays").read_dir().unwrap().next().unwrap().unwrap().path();
    (newest().game().track().name().to_owned(), file.display().to_string())
}

#[test]
fn a_circuit_is_opened_by_the_file_dialog_and_driven_and_so_is_its_replay() {
    isolated(|world| {
        std::fs::write(world.path("traced.kml"), LAP).unwrap();
        let ada = world.title_screen("ada");
        ada.choose("Time trial");
        ada.choose("Track");
        ada.send("key Up", "focus: \"Open a file\"");
        ada.xdotool("key Return");
        choose_in_dialog(&ada, &world.path("traced.kml").display().to_string(), "is now among");
        ada.wait_for_page("setup", 2);
        let (track, replay) = drive_off(world, &ada);
        assert_eq!(track, "Club Circuit");
        drop(ada);

        let bob = world.title_screen("bob");
        bob.xdotool("key ctrl+o");
        choose_in_dialog(&bob, &replay, "playing a replay");
    });
}

#[test]
fn a_path_or_a_files_text_is_pasted_and_a_map_is_clicked() {
    isolated(|world| {
        std::fs::write(world.path("my lap.kml"), LAP).unwrap();
        let ada = world.title_screen("ada");
        let copied = ada.copy(world, &format!("file://{}/my%20lap.kml", world.path("").display()));
        ada.send("key ctrl+v", "Club Circuit is now among your tracks");
        drop(copied);
        let _copied = ada.copy(world, include_str!("../cases/tracks/rect-ry.svg"));
        ada.send("key ctrl+v", "Pasted track is now among your tracks");

        ada.choose("Time trial");
        ada.choose("Track");
        ada.click([150, 160], "focus: \"Track\"");
        assert_eq!(drive_off(world, &ada).0, "Club Circuit");
    });
}
